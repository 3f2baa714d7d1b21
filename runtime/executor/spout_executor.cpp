#include "executor/spout_executor.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace gale::executor {
namespace {

constexpr Duration longest_idle = 8ms;
constexpr std::size_t most_failed_ids = wire::max_slots;

}  // namespace

SpoutExecutor::SpoutExecutor(const Services& services, std::uint32_t index)
    : Executor(services, index),
      max_pending_(std::min(component().max_pending, wire::max_slots)),
      first_task_(tasks().front().id),
      sources_(tasks().size()),
      last_serial_(wire::mix(services.seed + index) / 2) {
  for (HostedTask& task : tasks()) {
    source_of(task.id).task = &task;
    install_host_calls(task);
    task.woken = true;
  }
}

// A task that has yet to hear of the last change hears of neither.
void SpoutExecutor::set_active(bool active) {
  if (std::exchange(active_, active) == active) return;
  const gale_signal signal = active ? GALE_SIGNAL_ACTIVATE : GALE_SIGNAL_DEACTIVATE;
  const gale_signal opposite = active ? GALE_SIGNAL_DEACTIVATE : GALE_SIGNAL_ACTIVATE;
  for (HostedTask& task : tasks()) {
    task.signals ^= 1U << ((task.signals & (1U << opposite)) != 0 ? opposite : signal);
    task.woken = true;
  }
}

void SpoutExecutor::redirect(bool new_incarnation) {
  if (directive().stop && !std::exchange(stopping_, true)) {
    for (HostedTask& task : tasks()) task.woken = true;
  }
  set_active(!stopping_ && !directive().paused);
  if (!new_incarnation) return;
  position_serial_.reset();
  for (Source& source : sources_) {
    std::vector<Tree*> lost;
    for (std::uint32_t slot = 0; slot < source.trees.slots(); ++slot) {
      if (source.trees[slot].root != 0) lost.push_back(&source.trees[slot]);
    }
    std::ranges::sort(lost, {}, &Tree::serial);
    for (Tree* tree : lost) fail(source, *tree, directive().cause, false);
  }
}

bool SpoutExecutor::work() {
  bool worked = publish_next();
  worked |= close_epoch();
  if (has_ended() || epochs().is_frozen() || (is_exact() && epochs().closing())) return worked;
  if (spouts_rest()) {
    end(directive().checkpoint.finished);
    return true;
  }
  // The task after the one that filled the outbox goes first, so that all get their turn.
  for (std::size_t i = 0, first = turn_; i < sources_.size(); ++i) {
    const std::size_t rank = (first + i) % sources_.size();
    if (!outbox().is_blocked()) turn_ = rank + 1;
    worked |= serve(sources_[rank]);
  }
  return wind_down() || worked;
}

bool SpoutExecutor::serve(Source& source) {
  HostedTask& task = *source.task;
  if (now() < task.resume_at) {
    step_by(task.resume_at);
    return false;
  }
  if (task.signals != 0) {
    succeeded(task, send_signal(task, next_signal(task)));
    return true;
  }
  bool worked = tell_acks(source);
  worked |= handle_failures(source);
  worked |= launch_overflow(source);
  if (!outbox().is_blocked() && has_room(source) && now() >= task.resume_at) {
    if (wants_poll(task)) {
      poll(source);
      worked = true;
    }
    step_by(task.alarm);
  }
  worked |= file_discards(source);
  hurry_for(source);
  return worked;
}

bool SpoutExecutor::tell_acks(Source& source) {
  source.ids.take_committed(&source.acked, 4096);
  if (source.acked.empty()) return false;
  HostedTask& task = *source.task;
  // An ack may emit, which under at-most-once adds to `acked`.
  std::swap(telling_, source.acked);
  const auto tell = [&] {
    return plugin().settled(task.self, telling_.data(), telling_.size(), GALE_OK, {});
  };
  if (plugin().settled != nullptr && !succeeded(task, call(task, tell))) {
    source.acked.insert(source.acked.begin(), telling_.begin(), telling_.end());
  }
  telling_.clear();
  task.woken = true;
  return true;
}

bool SpoutExecutor::handle_failures(Source& source) {
  std::uint32_t handled = 0;
  for (; handled < 1024 && !source.failures.empty() && now() >= source.task->resume_at; ++handled) {
    const auto first = source.failures.begin();
    if (first->first > now()) {
      step_by(first->first);
      break;
    }
    if (plugin_resends(source.trees[first->second.slot])) {
      if (!tell_failure(source, first->second)) return true;
    } else {
      if (outbox().is_blocked()) break;
      resend(source, first->second.slot);
    }
    source.failures.erase(first);
  }
  return handled > 0;
}

bool SpoutExecutor::tell_failure(Source& source, const Failure& failure) {
  HostedTask& task = *source.task;
  const Tree& tree = source.trees[failure.slot];
  const std::uint64_t id = tree.id;
  auto& [newer, older] = source.failed_ids;
  if (newer.size() >= most_failed_ids) older = std::exchange(newer, {});
  newer[id] = {tree.serial, tree.failures};

  if (tree.serial <= position_serial_) unsent_failures_.insert(tree.serial);
  const gale_text cause{failure.cause.data(), failure.cause.size()};
  // It may mean to resend from a poll, which a stop could forestall.
  source.complete = false;
  task.woken = true;
  if (!succeeded(task, call(task, [&] { return plugin().settled(task.self, &id, 1, GALE_FAILED, cause); })))
    return false;
  source.trees.release(failure.slot);
  return true;
}

void SpoutExecutor::poll(Source& source) {
  HostedTask& task = *source.task;
  const std::uint64_t emitted_before = task.counters.emitted.get();
  const Time start = now();
  emits_left_ = source.pace.allowance();
  const gale_status status = call(task, [&] { return plugin().poll(task.self); });
  const std::uint64_t emitted = task.counters.emitted.get() - emitted_before;
  source.pace.record(emitted, now() - start);

  source.polled = true;
  source.found_nothing =
      active_ && (status == GALE_WAITING || (status == GALE_OK && emitted == 0 && !task.woken));
  // What is only paused says FINISHED too.
  source.finished = status == GALE_FINISHED && (active_ || stopping_ || source.complete);
  if (active_) source.complete = source.finished;
  if (!succeeded(task, status)) {
    task.woken = true;
    return;
  }
  end_outage(task);
  if (status != GALE_OK) return;
  if (emitted > 0) {
    source.idle_polls = 0;
    task.woken = true;
  } else {
    task.alarm = std::min(task.alarm, now() + backoff((++source.idle_polls / 16) + 1, longest_idle));
  }
}

bool SpoutExecutor::succeeded(HostedTask& task, gale_status status) {
  if (status == GALE_OK || status == GALE_WAITING || status == GALE_FINISHED) return true;
  if (status != GALE_UNAVAILABLE) throw Error("{}: {}", task.name, task.reason());
  pause(task, task.reason());
  return false;
}

Data SpoutExecutor::locate(Source& source, std::uint64_t id) {
  HostedTask& task = *source.task;
  if (plugin().locate == nullptr || call(task, [&] { return plugin().locate(task.self, id); }) != GALE_OK)
    return {};
  return task.outcome;
}

bool SpoutExecutor::wind_down() {
  if (!is_exact() && (stopping_ || std::ranges::all_of(sources_, &Source::finished))) send_drain();
  const auto is_done = [&](const Source& source) {
    return source.finished && !source.task->woken && source.task->signals == 0 && source.trees.count() == 0 &&
           source.overflow.empty() && source.acked.empty() &&
           (source.ids.size() == 0 || plugin().settled == nullptr);
  };
  if (has_letters() || !std::ranges::all_of(sources_, is_done)) return false;
  end(std::ranges::all_of(sources_, &Source::complete));
  return true;
}

}  // namespace gale::executor
