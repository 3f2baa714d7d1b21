#include <algorithm>

#include "base/error.hpp"
#include "executor/bolt_executor.hpp"
#include "storage/blob.hpp"

namespace gale::executor {

void BoltExecutor::install_host_calls(HostedTask& task) {
  static constexpr auto self = [](gale_host* host) -> BoltExecutor& {
    return static_cast<BoltExecutor&>(HostedTask::of(host).owner);
  };
  task.emit = [](gale_host* host, const gale_emit* request) {
    return HostedTask::of(host).answer([&] { self(host).emit(HostedTask::of(host), *request); });
  };
  task.hold = [](gale_host* host, std::uint32_t flags) {
    return self(host).hold(HostedTask::of(host), (flags & GALE_HOLD_QUEUED) != 0);
  };
  task.touch = [](gale_host* host, std::uint64_t handle) { self(host).held_.touch(handle); };
  task.settle = [](gale_host* host, std::uint64_t handle, gale_status status, gale_text why) {
    self(host).queue_settlement(HostedTask::of(host),
                                {handle, status, std::string(std::string_view(why.data, why.size))});
  };
}

HeldInputs::Handle BoltExecutor::hold(HostedTask& task, bool queued) {
  // From here on, its emits may have an owner.
  if (is_exact()) task.empty_tray();
  const std::uint32_t row = task.current_row();
  if (row >= executing_rows_ || (!held_rows_.empty() && held_rows_.back().first >= row)) return stale_handle;
  const HeldInputs::Handle handle = held_.add(queued);
  executing_->keep(row, *held_.find(handle));
  held_.find(handle)->entangled = emitted_row_ == row;
  held_rows_.emplace_back(row, handle);
  return handle;
}

// Settling waits for the call to return, which decides whether its holds stand.
void BoltExecutor::queue_settlement(const HostedTask& task, Settlement settlement) {
  if (is_own_thread()) {
    if (undoable_ && settlement.status == GALE_OK)
      dealt_with_.emplace_back(task.current_row(), settlement.handle);
    settlements_.push_back(std::move(settlement));
    return;
  }
  {
    const std::scoped_lock lock(foreign_mutex_);
    foreign_settlements_.push_back(std::move(settlement));
  }
  has_foreign_settlements_ = true;
  wake();
}

bool BoltExecutor::avoid_poison(InputCursor& cursor, gale_batch& slice) {
  for (std::uint32_t row = 0; row < slice.rows; ++row) {
    const auto poison = poison_.find(fingerprint(row_of(slice, row)));
    if (poison == poison_.end()) continue;
    slice.rows = row;
    if (row > 0) break;
    // A worker that reads its source again meets the same ones in the same order.
    const std::uint64_t identity =
        wire::mix(poison->first + poison->second.component) + poison_met_[poison->first]++;
    bury(take_first(cursor), poison->second.cause, poison->second.attempts, identity);
  }
  return slice.rows > 0;
}

// The call's status decides about those rows.
bool BoltExecutor::drop_holds_from(std::uint32_t row, const HostedTask& task, gale_status status) {
  if (held_rows_.empty() || held_rows_.back().first < row) return true;
  absl::flat_hash_set<HeldInputs::Handle> let_go;
  for (const Settlement& settlement : settlements_) let_go.insert(settlement.handle);
  bool traceless = true;
  for (; !held_rows_.empty() && held_rows_.back().first >= row; held_rows_.pop_back()) {
    const HeldInputs::Handle handle = held_rows_.back().second;
    if (is_exact() && !let_go.contains(handle)) {
      timed_out_.emplace(handle,
                         rollback_for(*held_.find(handle), status, cause_of(task, status, task.reason())));
      traceless = !has_traces_;
    }
    held_.remove(handle);
  }
  return traceless;
}

void BoltExecutor::ack_executed(InputCursor& cursor, std::uint32_t rows) {
  HostedTask& task = task_by_id(cursor.task());
  std::uint32_t passed = 0;
  std::uint32_t acked = rows;
  for (const auto& [row, handle] : held_rows_) {
    cursor.advance(row - passed, &outbox().acks());
    cursor.advance(1, nullptr);
    passed = row + 1;
    --acked;
  }
  held_rows_.clear();
  cursor.advance(rows - passed, &outbox().acks());
  task.counters.executed.add(rows);
  if (acked > 0) note_success(task, acked);
}

KeptInput BoltExecutor::take_first(InputCursor& cursor) {
  KeptInput input;
  cursor.keep(0, input);
  cursor.advance(1, nullptr);
  task_by_id(input.task).counters.executed.add();
  return input;
}

bool BoltExecutor::settle_held() {
  if (has_foreign_settlements_.load(std::memory_order_relaxed) && has_foreign_settlements_.exchange(false)) {
    const std::scoped_lock lock(foreign_mutex_);
    std::ranges::move(foreign_settlements_, std::back_inserter(settlements_));
    foreign_settlements_.clear();
  }
  if (settlements_.empty()) return false;
  for (const Settlement& settlement : settlements_) settle(settlement);
  settlements_.clear();
  return true;
}

void BoltExecutor::settle(const Settlement& settlement) {
  const KeptInput* input = held_.find(settlement.handle);
  if (input == nullptr) {
    timed_out_.erase(settlement.handle);
    return;
  }
  HostedTask& task = task_by_id(input->task);
  if (settlement.status == GALE_FATAL) throw Error("{}: {}", task.name, presentable(settlement.why));
  if (settlement.status == GALE_OK) {
    outbox().acks().add(input->roots, input->edge());
    outbox().judge(settlement.handle, true);
    note_success(task, 1);
  } else if (held_.is_orphan(settlement.handle)) {
    task.counters.failed.add();
  } else {
    if (settlement.status == GALE_UNAVAILABLE) halt(task, presentable(settlement.why));
    give_back(settlement.handle, settlement.status,
              cause_of(task, settlement.status, presentable(settlement.why)));
  }
  held_.remove(settlement.handle);
}

bool BoltExecutor::expire_held() {
  const std::vector<HeldInputs::Handle> expired = held_.age(now() - std::min(held_aged_at_, now()));
  for (const HeldInputs::Handle handle : expired) {
    if (!held_.is_orphan(handle)) {
      const KeptInput& input = *held_.find(handle);
      const std::chrono::duration<double> timeout = plan().timeout;
      const std::string cause =
          fmt::format("timed out in {} after {}s", task_by_id(input.task).name, timeout.count());
      if (is_exact()) timed_out_.emplace(handle, rollback_for(input, GALE_FAILED, cause));
      give_back(handle, GALE_FAILED, cause);
    }
    held_.remove(handle);
  }
  return !expired.empty();
}

void BoltExecutor::give_back(HeldInputs::Handle handle, gale_status status, const std::string& cause) {
  KeptInput& input = *held_.find(handle);
  if (has_traces_ || input.entangled) {
    roll_back(rollback_for(input, status, cause));
    return;
  }
  outbox().judge(handle, false);
  if (status == GALE_UNAVAILABLE)
    retries_.emplace(now(), std::move(input));
  else
    fail(std::move(input), status, cause);
}

void BoltExecutor::note_success(HostedTask& task, std::uint32_t inputs) {
  task.counters.acked.add(inputs);
  task.dead_letters_in_a_row = 0;
  end_outage(task);
}

std::string BoltExecutor::cause_of(const HostedTask& task, gale_status status, std::string_view why) {
  if (status == GALE_UNAVAILABLE) return fmt::format("{} is unavailable: {}", task.name, why);
  return fmt::format("{} {}: {}", status == GALE_REJECTED ? "rejected by" : "failed in", task.name, why);
}

Time BoltExecutor::fail(KeptInput input, gale_status status, const std::string& cause) {
  HostedTask& task = task_by_id(input.task);
  const bool retries = plan().ackers > 0;
  const bool is_last = is_tracked(input) ? std::ranges::any_of(input.roots, wire::is_last_attempt)
                                         : retries && input.attempts + 1 >= plan().max_attempts;
  if (status == GALE_REJECTED || is_last || (!retries && !input.replayed.is_null())) {
    bury(input, cause, status != GALE_REJECTED && is_last ? plan().max_attempts : 0);
    return {};
  }
  task.counters.failed.add();
  notices().error(cause, now());
  if (is_tracked(input)) {
    for (const wire::Root root : input.roots) outbox().acks().fail(root, cause);
  }
  if (is_tracked(input) || !retries) return {};
  // No spout would send it again. Under exactly-once all other input waits, so a task that fails
  // everything backs off less and less, or it would take many minutes to stop the run.
  const std::uint32_t haste = is_exact() ? 1 + (task.dead_letters_in_a_row / 2) : 1;
  const Time due = now() + backoff(++input.attempts, longest_backoff) / haste;
  retries_.emplace(due, std::move(input));
  return due;
}

// A tracked input's letter goes to its spout, which knows where it came from. The letter is a child
// of the input, so the tree completes only when it is stored.
void BoltExecutor::bury(const KeptInput& input, const std::string& cause, std::uint32_t attempts,
                        std::uint64_t identity) {
  task_by_id(input.task).counters.failed.add();
  const std::uint32_t in_a_row = count_dead_letter(task_by_id(input.task), cause);
  if (is_tracked(input) && input.roots.size() == 1) {
    const wire::Ack child{input.roots.front(), outbox().fresh_id()};
    wire::Buffer frame = wire::start_frame({.kind = wire::Kind::letter,
                                            .incarnation = directive().incarnation,
                                            .to = layout().executor_of(wire::task_of(child.root))});
    frame.put(wire::Letter{child, static_cast<std::uint16_t>(input.task), input.origin.edge, in_a_row,
                           attempts, static_cast<std::uint32_t>(cause.size())});
    frame.append(cause);
    frame.append(input.tuple.view());
    outlet().send(std::move(frame));
    outbox().acks().add(child.root, child.edges ^ input.edge());
    return;
  }

  wire::Decoder decoder;
  storage::DeadLetter letter =
      letter_for(layout(), input.task, input.origin.edge, decoder.decode(input.tuple.view()), cause);
  letter.identity = identity != 0 ? identity : outbox().fresh_id();
  letter.attempts = attempts != 0 ? attempts : input.attempts + 1;
  letter.replayed = input.replayed;
  if (is_exact() && input.roots.size() == 1 && input.roots.front() % wire::max_numbers != wire::no_number) {
    const wire::Root root = input.roots.front();
    const std::uint64_t ticket = outbox().fresh_id();
    wire::Buffer frame = wire::start_frame({.kind = wire::Kind::locate,
                                            .incarnation = directive().incarnation,
                                            .from = index(),
                                            .to = layout().executor_of(wire::task_of(root))});
    frame.put(root);
    frame.put(ticket);
    outlet().send(std::move(frame));
    unlocated_.emplace(ticket, Unlocated{std::move(letter), input.tuple.size(), in_a_row});
    return;
  }
  queue_letter(std::move(letter), input.tuple.size(), in_a_row);
  if (!is_tracked(input)) return;
  for (const wire::Root root : input.roots) ack_once_stored({root, input.edge()});
}

void BoltExecutor::accept_place(wire::Reader answer) {
  Unlocated found = std::move(unlocated_.extract(answer.get<std::uint64_t>()).mapped());
  found.letter.source = storage::unpack_list(answer.rest()).items().front();
  queue_letter(std::move(found.letter), found.size, found.in_a_row);
}

}  // namespace gale::executor
