#include "executor/bolt_executor.hpp"

namespace gale::executor {

void BoltExecutor::accept_checkpoint_marker(const topology::Connection& from, const wire::Marker& marker) {
  if (from.closes_cycle || ++checkpoint_markers_ < end_->forward_channels()) return;
  checkpoint_markers_ = 0;
  epochs().close(marker);
  // Under at-least-once, input goes on. The spouts have waited for the tracked inputs, but not for these.
  const auto owe = [](KeptInput& input) { input.owed = input.roots.empty(); };
  held_.for_each(owe);
  for (auto& [due, input] : retries_) owe(input);
  owe(retry_);
}

bool BoltExecutor::owes_inputs() {
  bool owes = !retry_cursor_.is_done() && retry_.owed;
  held_.for_each([&](const KeptInput& input) { owes |= input.owed; });
  return owes || std::ranges::any_of(retries_, [](const auto& retry) { return retry.second.owed; });
}

bool BoltExecutor::close_epoch() {
  const std::optional<wire::Marker>& marker = epochs().closing();
  if (!marker) return false;
  if (is_exact()) {
    if (flush_once()) return true;
    const bool is_last = marker->ending != wire::Ending::none;
    if (!is_quiet() || (is_last && !replays_.empty() && !concluded_)) return false;
    if (const TimeStep step = step_time(marker->ending); step != TimeStep::done)
      return step == TimeStep::moved;
    if (is_last && !std::exchange(concluded_, true)) {
      conclude(marker->ending == wire::Ending::complete);
      return true;
    }
  } else if (owes_inputs()) {
    return false;
  }
  if (!epochs().is_caught_up()) return false;
  // One that has ended saved its tasks then.
  unsaved_tasks_ = has_ended() ? 0 : tasks().size();
  seals_when_saved_ = true;
  time_stage_ = TimeStage::open;
  return save_tasks();
}

// Nothing else may be called in between, or it could change what a task has just emitted as changed.
bool BoltExecutor::save_tasks() {
  for (; unsaved_tasks_ > 0; --unsaved_tasks_) {
    HostedTask& task = tasks()[tasks().size() - unsaved_tasks_];
    const gale_status status = attempt(task, [&] { return send_signal(task, GALE_SIGNAL_CHECKPOINT); });
    check(task, status, true);
    if (status == GALE_UNAVAILABLE || rollback_) return true;
    snapshot(task);
  }
  if (std::exchange(seals_when_saved_, false)) seal_epoch();
  return true;
}

bool BoltExecutor::save_without_checkpoint() {
  if (owes_save_) {
    if (signals_waiting_) return false;
    owes_save_ = false;
    unsaved_tasks_ = tasks().size();
    return save_tasks();
  }
  if (is_resumable() || !component().keeps_state()) return false;
  if (next_save_ == never) next_save_ = now() + plan().checkpoint_interval;
  step_by(next_save_);
  if (now() < next_save_) return false;
  next_save_ = never;
  if (component().time.is_kept) set_watermark(clock().wall_time());
  owes_save_ = true;
  return true;
}

bool BoltExecutor::take_replays() {
  if (directive().replay != replay_request_) {
    replay_request_ = directive().replay;
    replays_.clear();
    for (const Data& record : dead_letters().requested(replay_request_)) {
      std::optional<KeptInput> input = input_of(layout(), record);
      if (input && layout().executor_of(input->task) == index() &&
          !replays_taken_.contains(storage::key_of(record))) {
        replays_.push_back(std::move(*input));
      }
    }
  }
  if (!is_resumable() && !epochs().replayed().empty() && replays_.empty() && !owes_inputs()) {
    store_letters();
    dead_letters().remove(std::exchange(epochs().replayed(), {}));
  }
  const std::optional<wire::Marker>& marker = epochs().closing();
  const bool may_take = !marker || (marker->ending != wire::Ending::none && !concluded_);
  if (replays_.empty() || !retries_.empty() || !retry_cursor_.is_done() || !may_take) return false;
  // Its record goes with this epoch, which cannot close before the input is settled.
  const std::string key = storage::key_of(replays_.front().replayed);
  replays_taken_.insert(key);
  epochs().replayed().push_back(key);
  retries_.emplace(now(), std::move(replays_.front()));
  replays_.pop_front();
  return true;
}

}  // namespace gale::executor
