// Under exactly-once a failed attempt leaves no trace, in one of three ways:
//
// 1. A row that throws: the SDK undoes its changes to state, and the outbox its emits.
// 2. A held input that fails: its emits are still in escrow, and are dropped.
// 3. Where its traces cannot be told from those of other inputs, the topology goes back to the last
//    checkpoint, which has none of them, since a task holds nothing when it takes one.
#include "executor/bolt_executor.hpp"

namespace gale::executor {

std::optional<HeldInputs::Handle> BoltExecutor::owner_of(const gale_emit& emit, std::uint32_t row,
                                                         bool anchored_to_row) {
  owners_.clear();
  if (anchored_to_row)
    owners_.push_back(!held_rows_.empty() && held_rows_.back().first == row ? held_rows_.back().second : 0);
  const control::Rollback* timed_out = nullptr;
  for (const HeldInputs::Handle handle : std::span(emit.anchors, emit.anchor_count)) {
    if (held_.find(handle) != nullptr) {
      owners_.push_back(handle);
      dealt_with_.emplace_back(row, handle);
    } else if (const auto known = timed_out_.find(handle); known != timed_out_.end()) {
      timed_out = &known->second;
    }
  }
  if (timed_out != nullptr) {
    if (!owners_.empty()) roll_back(*timed_out);
    return std::nullopt;
  }
  if (owners_.empty()) return 0;
  if (std::ranges::count(owners_, owners_.front()) == std::ssize(owners_)) return owners_.front();
  for (const HeldInputs::Handle handle : owners_) {
    if (handle != 0) held_.find(handle)->entangled = true;
  }
  return 0;
}

bool BoltExecutor::end_attempts(gale_status status, std::uint32_t failed_row) {
  bool traceless = true;
  if (std::exchange(undoable_, false) && status != GALE_OK && status != GALE_WAITING) {
    outbox().undo_attempts(failed_row);
    // What it emitted for an earlier input is undone now, though the plugin takes it as done.
    traceless = std::ranges::none_of(dealt_with_, [&](const auto& dealt) {
      return dealt.first >= failed_row && held_.find(dealt.second) != nullptr;
    });
  }
  dealt_with_.clear();
  outbox().end_attempts();
  return traceless;
}

control::Rollback BoltExecutor::rollback_for(const KeptInput& input, gale_status status, std::string cause) {
  using Blame = control::Rollback::Blame;
  wire::Decoder decoder;
  const Blame blame = status == GALE_UNAVAILABLE ? Blame::none
                      : status == GALE_REJECTED  ? Blame::hopeless
                                                 : Blame::attempt;
  return {input.task, fingerprint(decoder.decode(input.tuple.view())), blame, std::move(cause)};
}

void BoltExecutor::roll_back(control::Rollback rollback) {
  if (rollback_) return;
  // A new process knows nothing of an outage, so the backing off is done here.
  const bool is_outage = rollback.blame == control::Rollback::Blame::none;
  rollback_at_ = is_outage ? now() + longest_pause : now();
  if (!is_outage) task_by_id(rollback.task).counters.failed.add();
  rollback_ = std::move(rollback);
}

bool BoltExecutor::await_rollback() {
  if (now() >= rollback_at_ && rollback_) {
    request_rollback(*rollback_);
    rollback_at_ = never;
  }
  step_by(rollback_at_);
  return false;
}

}  // namespace gale::executor
