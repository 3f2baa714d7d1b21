#include "executor/executor.hpp"

#include <bit>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/secrets.hpp"

namespace gale::executor {
namespace {

constexpr Duration flush_interval = 1ms;
/// A few times what a batch costs, in processor time, to send and to wake its receiver for.
constexpr Duration batch_cost = 25us;
constexpr Duration longest_flush_delay = 100ms;

}  // namespace

Executor::Executor(const Services& services, std::uint32_t index)
    : services_(services),
      index_(index),
      component_(layout().component_of(layout().executors()[index].first_task)),
      epochs_(services, index, [this](const std::string& why) { stop_run(why); }),
      now_(clock().now()) {
  const topology::Placement& place = layout().executors()[index];
  for (std::uint32_t id = place.first_task; id < place.first_task + place.tasks; ++id) {
    tasks_.emplace_back(*this, id, layout().task_name(id));
  }
}

void Executor::refuse_emit() const {
  if (is_own_thread() || closed_) throw Fatal("a task cannot emit while it is created or destroyed");
  const std::string why = fmt::format(
      "'{}' emitted from another thread; call Task::wake there, and emit from `poll`", component_.id);
  // That thread may well swallow the exception, or die of it.
  log::error("{}", why);
  throw Fatal(why);
}

void Executor::wake() {
  woken_ = true;
  if (!is_own_thread() && !wake_on_its_way_.exchange(true)) {
    outlet().send(wire::start_frame({.kind = wire::Kind::wake, .to = index_}));
  }
}

void Executor::deliver(const wire::Frame& frame) {
  const wire::Header header = wire::header_of(frame.bytes);
  if (header.kind == wire::Kind::wake) {
    wake_on_its_way_ = false;
    take_directive();
  } else if (header.incarnation == directive_->incarnation) {
    unless_failed([&] {
      if (header.kind == wire::Kind::credit)
        outbox_->accept_credit(frame);
      else if (header.kind == wire::Kind::epoch)
        epochs_.accept(wire::body_of(frame).get<wire::EpochNote>());
      else
        accept(header.kind, frame);
    });
  }
}

Time Executor::step(bool others_have_work) {
  const Time start = clock().now();
  waiting_as_->add((start - now_).count());
  now_ = start;
  next_step_ = never;
  worked_ = false;
  if (directive_->phase == control::Phase::exit) close();
  if (plugin_ != nullptr) unless_failed([&] { worked_ = advance(others_have_work); });
  now_ = clock().now();
  busy_.add((now_ - start).count());
  waiting_as_ = outbox_ && outbox_->is_blocked() ? &blocked_ : &idle_;
  // Between its steps the thread fetches frames or, if it has other executors, works for them.
  if (worked_ && has_own_thread_) waiting_as_ = &busy_;
  if (failed_ || closed_) return never;
  return worked_ ? now_ : next_step_;
}

bool Executor::advance(bool others_have_work) {
  created_ = created_ || create_tasks();
  running_ = created_ && directive_->phase == control::Phase::run;
  if (!running_) return false;

  bool worked = work();
  follow_epochs();
  if (now_ >= letters_.due()) {
    store_letters();
    worked = true;
  }
  step_by(letters_.due());
  flush(!worked && !others_have_work);
  if (!outbox_->is_blocked()) return worked;
  step_by(outbox_->review(now_));
  return worked || !outbox_->is_blocked();
}

// While many threads wait for a core, each that passed on every sliver at once would spend the processor
// on wake-ups. So a flush that fans out puts the next one off.
void Executor::flush(bool is_idle) {
  if (!is_idle && now_ < flushed_at_ + flush_interval) {
    outbox_->flush_fused();
  } else if (now_ < next_flush_) {
    outbox_->flush_fused();
    if (outbox_->has_unsent()) step_by(next_flush_);
  } else {
    const std::uint32_t crowding = services_.crowding();
    const auto fanned_out = std::max<std::int64_t>(static_cast<std::int64_t>(outbox_->flush()) - 1, 0);
    flushed_at_ = now_;
    next_flush_ = now_ + std::min(batch_cost * fanned_out * crowding, longest_flush_delay);
  }
}

void Executor::offer_tray(HostedTask& task, const gale_emit& emit, std::uint32_t most) {
  if (emit.anchor_count > 0 || (emit.flags & ~(GALE_EMIT_UNANCHORED | GALE_EMIT_ID)) != 0) return;
  tray_keeper_.open(task.tray, *outbox_, router_->simple_routes(emit.stream), emit, most);
  if (task.tray.capacity > 0) tray_holder_ = &task;
}

void Executor::take_back_tray() {
  HostedTask& task = *std::exchange(tray_holder_, nullptr);
  // Closed first, so that it stays so if this throws.
  if (task.tray.rows > std::exchange(task.tray.capacity, 0))
    throw Fatal("more rows were put in the tray than it has room for");
  if (task.tray.rows > 0) emit_tray(task);
  task.counters.emitted.add(task.tray.rows);
  tray_keeper_.close(task.tray);
}

void Executor::signal_all(gale_signal signal) {
  for (HostedTask& task : tasks_) task.signals |= 1U << signal;
  attend_at(now_);
}

gale_status Executor::send_signal(HostedTask& task, gale_signal signal) {
  const control::Call kind = signal == GALE_SIGNAL_FINISH || signal == GALE_SIGNAL_STOP
                                 ? control::Call::conclude
                             : signal == GALE_SIGNAL_CHECKPOINT ? control::Call::checkpoint
                                                                : control::Call::other;
  const gale_status status = plugin_->signal == nullptr
                                 ? GALE_OK
                                 : call(task, [&] { return plugin_->signal(task.self, signal); }, kind);
  if (status != GALE_UNAVAILABLE && (status != GALE_WAITING || component_.spout))
    task.signals &= ~(1U << signal);
  return status;
}

bool Executor::take_attention() {
  if (!(woken_.load(std::memory_order_relaxed) && woken_.exchange(false)) && now_ < attention_at_) {
    step_by(attention_at_);
    return false;
  }
  attention_at_ = never;
  publication_waits_ = false;
  return true;
}

bool Executor::wants_poll(HostedTask& task) {
  const bool rang = now_ >= task.alarm;
  if (rang) task.alarm = never;
  attend_at(task.alarm);
  return task.woken.exchange(false) || rang;
}

void Executor::list_watches(std::vector<pollfd>& descriptors, std::vector<HostedTask*>& tasks) const {
  for (HostedTask* task : watchers_) {
    // A task that is waiting for its turn would keep its descriptors ready, and the thread spinning.
    if (task->woken) continue;
    descriptors.insert(descriptors.end(), task->watches.begin(), task->watches.end());
    tasks.insert(tasks.end(), task->watches.size(), task);
  }
}

std::span<const std::uint32_t> Executor::last_targets() const {
  return router_ ? std::span(router_->targets()) : std::span<const std::uint32_t>();
}

void Executor::pause(HostedTask& task, std::string_view why) {
  if (now_ < task.resume_at) return;
  task.resume_at = now_ + backoff(++task.outages + 3, longest_pause);
  notices_.outage(fmt::format("{} is unavailable: {}", task.name, why), now_);
}

void Executor::end_outage(HostedTask& task) {
  if (std::exchange(task.outages, 0) == 0) return;
  notices_.outage({}, now_);
  log::info("{} is available again", task.name);
}

std::uint32_t Executor::count_dead_letter(HostedTask& task, std::string_view cause) {
  task.counters.dead_lettered.add();
  notices_.error(fmt::format("dead letter: {}", cause), now_);
  return ++task.dead_letters_in_a_row;
}

void Executor::queue_letter(storage::DeadLetter letter, std::size_t size, std::uint32_t in_a_row) {
  const std::string last_straw = in_a_row < plan().max_dead_letters
                                     ? ""
                                     : fmt::format(
                                           "{} dead letters in a row at {}; the last one: {}; if they are "
                                           "all bad, raise 'topology.max.consecutive.dead.letters'",
                                           in_a_row, layout().task_name(letter.task), letter.reason);
  if (is_exact_) {
    // An input is met once in the epochs that commit.
    letter.identity = outbox_->fresh_id();
    epochs_.add_letter(std::move(letter), size);
  } else {
    letters_.add(std::move(letter), size);
  }
  if (last_straw.empty()) return;
  store_letters();
  throw Error("{}", last_straw);
}

void Executor::store_letters() {
  if (letters_.empty()) return;
  letters_.store(dead_letters(), clock());
  for (const wire::Ack& ack : std::exchange(acks_after_letters_, {}))
    outbox_->acks().add(ack.root, ack.edges);
  letters_stored();
}

void Executor::send_drain() {
  if (!std::exchange(drain_sent_, true)) outbox_->mark({.type = wire::Marker::Type::drain});
}

void Executor::end(bool complete) {
  // Under exactly-once, it is the last epoch's marker that tells the bolts.
  if (!is_exact_) {
    send_drain();
    outbox_->mark({.type = wire::Marker::Type::end, .complete = complete ? 1U : 0U});
  }
  ended_ = true;
  is_resumable_ ? epochs_.send_done(complete) : report_end(complete);
}

void Executor::report_end(bool complete) {
  if (std::exchange(end_reported_, true)) return;
  change_status([&](Status& status) {
    status.ended = directive_->incarnation;
    status.complete = complete;
  });
}

void Executor::request_rollback(const control::Rollback& rollback) {
  change_status([&](Status& status) { status.rollback = rollback; });
}

void Executor::stop_run(std::string_view why) {
  change_status([&](Status& status) {
    if (status.fatal.empty()) status.fatal = mask_secrets(why);
  });
}

Status Executor::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

control::ExecutorReport Executor::figures() const {
  control::ExecutorReport report{.executor = index_,
                                 .busy = Duration(busy_.get()),
                                 .idle = Duration(idle_.get()),
                                 .blocked = Duration(blocked_.get()),
                                 .latency = latency_.read()};
  for (const HostedTask& task : tasks_) report.tasks.push_back(task.counters.read());
  notices_.fill(report);
  return report;
}

}  // namespace gale::executor
