#include "executor/bolt_executor.hpp"

#include "base/error.hpp"

namespace gale::executor {
namespace {

/// With this many inputs waiting to be tried again, no new ones are taken.
constexpr std::size_t most_retries = 1024;

constexpr std::size_t most_in_escrow = std::size_t{32} << 20U;
/// How long rows go one by one after a crash that could have been any of a batch's.
constexpr Duration search_for_poison = 10min;

control::Counts total_of(const std::deque<HostedTask>& tasks) {
  control::Counts total;
  for (const HostedTask& task : tasks) total += task.counters.read();
  return total;
}

}  // namespace

BoltExecutor::BoltExecutor(const Services& services, std::uint32_t index)
    : Executor(services, index), cursor_(layout()), retry_cursor_(layout()), held_(plan().timeout) {
  for (HostedTask& task : tasks()) install_host_calls(task);
  for (const topology::TimeGauge& gauge : time_gauges(plan())) {
    if (plan().edges[gauge.edge].to != layout().executors()[index].component) continue;
    gauges_.push_back(gauge);
    latest_times_[gauge.bolt];
  }
}

void BoltExecutor::redirect(bool new_incarnation) {
  const std::uint32_t self = layout().executors()[index()].component;
  poison_.clear();
  single_rows_until_ = {};
  for (const control::Suspect& suspect : directive().suspects) {
    if (suspect.component != self) continue;
    if (suspect.tuple == 0) single_rows_until_ = now() + search_for_poison;
    if (suspect.hopeless) poison_[suspect.tuple] = suspect;
  }
  if (!new_incarnation) return;

  if (plan().ackers > 0 && total_of(tasks()).emitted > emitted_before_concluding_) {
    throw Error("what '{}' emitted at the end of its input may have been {}", component().id,
                directive().cause);
  }
  intake_ = std::make_unique<transport::Intake>(layout(), index(), directive().incarnation, outlet());
  end_ = std::make_unique<EndOfInput>(layout(), self);
  frame_.reset();
  cursor_.abandon();
  // Tracked inputs come again from their spouts.
  if (!retry_.roots.empty()) retry_cursor_.abandon();
  std::erase_if(retries_, [](const auto& retry) { return !retry.second.roots.empty(); });
  held_.orphan_all();
  checkpoint_markers_ = unsaved_tasks_ = 0;
  flushed_ = seals_when_saved_ = false;
  replay_request_.clear();
  replays_.clear();
  replays_taken_.clear();
  emitted_before_concluding_ = ~std::uint64_t{0};
}

void BoltExecutor::accept(wire::Kind kind, const wire::Frame& frame) {
  kind == wire::Kind::located ? accept_place(wire::body_of(frame)) : intake_->push(frame, clock().now());
}

bool BoltExecutor::work() {
  if (is_exact()) epochs().send_done(true);
  if (rollback_) return await_rollback();
  if (epochs().is_frozen()) return false;
  // Only markers can still come.
  if (has_ended() && epochs().due() == nullptr) return !is_exact() && (open_next_frame() || close_epoch());

  bool worked = settle_held();
  worked |= expire_held();
  if (worked) awaiting_poll_ = false;
  if (is_held_up()) {
    held_aged_at_ = never;
    if (now() < paused_until_) step_by(paused_until_);
    return worked;
  }
  held_aged_at_ = now();
  if (!held_.empty()) step_by(now() + held_.until_next_sweep());
  if (unsaved_tasks_ > 0) return save_tasks();

  worked |= attend_tasks();
  if (is_held_up()) return true;
  if (epochs().due() != nullptr) return publish_next() || worked;
  worked |= take_replays();
  return close_epoch() || save_without_checkpoint() || execute_next() || worked || wind_down();
}

bool BoltExecutor::is_held_up() const {
  return (outbox().is_blocked() && !has_ended()) || now() < paused_until_ || rollback_;
}

bool BoltExecutor::attend_tasks() {
  if (component().tick > 0s && !has_ended()) {
    if (next_tick_ == never) next_tick_ = now() + component().tick;
    if (now() >= next_tick_) {
      signal_all(GALE_SIGNAL_TICK);
      next_tick_ += component().tick * (1 + (now() - next_tick_) / component().tick);
    }
    step_by(next_tick_);
  }
  if (!take_attention()) return false;

  awaiting_poll_ = signals_waiting_ = false;
  for (HostedTask& task : tasks()) {
    if (wants_poll(task) && plugin().poll != nullptr) poll(task);
    send_signals(task);
    signals_waiting_ |= task.signals != 0;
  }
  return true;
}

void BoltExecutor::poll(HostedTask& task) {
  const gale_status status =
      attempt(task, [&] { return call(task, [&] { return plugin().poll(task.self); }); });
  // With state, what failed was undone, a timer's firing too, and has to be done again.
  const bool repeats = component().keeps_state() && (status == GALE_FAILED || status == GALE_REJECTED);
  if (!repeats || task.current_row() > 1) task.failed_polls = 0;
  check(task, status, repeats && ++task.failed_polls >= plan().max_attempts);
  if (repeats) paused_until_ = std::max(paused_until_, now() + backoff(task.failed_polls, longest_backoff));
  if (!repeats && status != GALE_UNAVAILABLE) return;
  task.woken = true;
  attend_at(paused_until_);
}

void BoltExecutor::send_signals(HostedTask& task) {
  while (task.signals != 0) {
    const gale_signal signal = next_signal(task);
    const gale_status status = attempt(task, [&] { return send_signal(task, signal); });
    // A tick is like an input, which may fail. Without the other signals, output would be missing.
    check(task, status, signal != GALE_SIGNAL_TICK);
    if (status == GALE_UNAVAILABLE || status == GALE_WAITING) return;
  }
}

void BoltExecutor::check(HostedTask& task, gale_status status, bool must_succeed) {
  if (status == GALE_OK || status == GALE_WAITING) return;
  if (status == GALE_UNAVAILABLE) {
    halt(task, task.reason());
    attend_at(paused_until_);
    return;
  }
  if (status == GALE_FATAL || must_succeed) throw Error("{}: {}", task.name, task.reason());
  task.counters.failed.add();
  notices().error(fmt::format("failed in {}: {}", task.name, task.reason()), now());
}

// Input is in order for the whole executor, so one task's outage pauses them all.
void BoltExecutor::halt(HostedTask& task, std::string_view why) {
  pause(task, why);
  paused_until_ = std::max(paused_until_, task.resume_at);
}

bool BoltExecutor::execute_next() {
  if (awaiting_poll_) return false;
  if (retry_cursor_.is_done() && !retries_.empty()) {
    step_by(retries_.begin()->first);
    if (retries_.begin()->first <= now()) {
      retry_ = std::move(retries_.extract(retries_.begin()).mapped());
      retry_cursor_.start(retry_);
    }
  }
  if (!retry_cursor_.is_done()) {
    execute(retry_cursor_);
    return true;
  }
  if (outbox().bytes_in_escrow() > most_in_escrow) return flush_once();
  if (retries_.size() >= most_retries || now() < next_input_at_ || (!frame_ && !open_next_frame()))
    return false;
  if (!frame_) return true;

  execute(cursor_);
  if (!cursor_.is_done()) return true;
  if (batch_.head().task == 0 && cursor_.task() < tasks().back().id) {
    cursor_.start(batch_, cursor_.task() + 1);
  } else {
    intake_->finish(*frame_, now(), outbox().take_windows_filled());
    frame_.reset();
  }
  return true;
}

bool BoltExecutor::open_next_frame() {
  std::optional<wire::Frame> frame = intake_->pop();
  if (!frame) return false;
  const wire::Header header = wire::header_of(frame->bytes);
  if (header.kind == wire::Kind::marker) {
    const topology::Connection& from = intake_->connection_from(header.from);
    const auto marker = wire::body_of(*frame).get<wire::Marker>();
    marker.type == wire::Marker::Type::checkpoint ? accept_checkpoint_marker(from, marker)
                                                  : end_->accept(from, marker);
    return true;
  }
  frame_ = std::move(frame);
  batch_.read(*frame_);
  cursor_.start(batch_, batch_.head().task != 0 ? batch_.head().task : tasks().front().id);
  return true;
}

void BoltExecutor::execute(InputCursor& cursor) {
  HostedTask& task = task_by_id(cursor.task());
  gale_batch slice = cursor.slice(single_rows_ > 0 || now() < single_rows_until_ ? 1 : pace_.allowance());
  flushed_ = false;
  if (!poison_.empty() && !avoid_poison(cursor, slice)) return;

  const Time start = now();
  executing_ = &cursor;
  executing_rows_ = slice.rows;
  emitted_row_ = slice.rows;
  undoable_ = is_exact();
  __atomic_store_n(&task.row, 0, __ATOMIC_RELAXED);
  const gale_status status =
      call(task, [&] { return plugin().execute(task.self, &slice); }, control::Call::execute, &slice);
  executing_rows_ = 0;
  const bool about_all = task.current_row() == GALE_WHOLE_BATCH;
  const std::uint32_t done = about_all ? 0 : std::min(task.current_row(), slice.rows);
  pace_.record(done, now() - start);
  bool traceless = drop_holds_from(done, task, status);
  traceless &= end_attempts(status, done);
  const bool is_replay = &cursor == &retry_cursor_ && !retry_.replayed.is_null();
  for (const topology::TimeGauge& gauge : gauges_) {
    if (gauge.edge == cursor.edge() && !is_replay) note_times(gauge, cursor, slice, done);
  }
  ack_executed(cursor, done);
  if (single_rows_ > 0) --single_rows_;

  awaiting_poll_ = status == GALE_WAITING;
  if (status == GALE_FATAL) throw Error("{}: {}", task.name, task.reason());
  if (status == GALE_OK && done == 0)
    throw Error("{}: execute returned GALE_OK, but left host->row at 0", task.name);
  if (status == GALE_OK || status == GALE_WAITING || done == slice.rows) return;

  const std::string cause = cause_of(task, status, task.reason());
  const bool is_unknown = about_all && slice.rows > 1;
  if (!traceless) {
    control::Rollback rollback = rollback_for(take_first(cursor), status, cause);
    if (is_unknown) rollback.tuple = 0;
    roll_back(std::move(rollback));
  } else if (status == GALE_UNAVAILABLE) {
    halt(task, task.reason());
  } else if (is_unknown) {
    single_rows_ = slice.rows;
  } else if (const Time again = fail(take_first(cursor), status, cause); is_exact()) {
    next_input_at_ = again;
  }
}

bool BoltExecutor::flush_once() {
  if (std::exchange(flushed_, true)) return false;
  signal_all(GALE_SIGNAL_FLUSH);
  return true;
}

bool BoltExecutor::is_quiet() const {
  const bool has_input = frame_ || !retries_.empty() || !retry_cursor_.is_done() || !held_.empty();
  return !has_input && !signals_waiting_ && !has_letters() && unlocated_.empty();
}

void BoltExecutor::conclude(bool complete) {
  for (HostedTask& task : tasks()) {
    if (complete) task.watermark = end_of_time;
    // While the spouts rest, a task that got nothing has concluded in an earlier process.
    if (spouts_rest() && task.counters.executed.get() == 0) continue;
    task.signals |= 1U << (complete ? GALE_SIGNAL_FINISH : GALE_SIGNAL_STOP);
    attend_at(now());
  }
}

bool BoltExecutor::wind_down() {
  if (!end_->is_draining()) return false;
  if (flush_once()) return true;
  send_drain();
  if (!is_quiet() || !intake_->empty() || !replays_.empty()) return false;

  const control::Counts total = total_of(tasks());
  switch (end_->next(total.executed, total.emitted)) {
    case EndOfInput::Action::wait: return false;
    case EndOfInput::Action::conclude:
      emitted_before_concluding_ = std::min(emitted_before_concluding_, total.emitted);
      conclude(end_->is_complete());
      owes_save_ = true;
      break;
    case EndOfInput::Action::send_round: outbox().mark(end_->round()); break;
    case EndOfInput::Action::end: end(end_->is_complete()); break;
  }
  return true;
}

}  // namespace gale::executor
