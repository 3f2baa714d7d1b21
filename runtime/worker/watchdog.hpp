// Finds a plugin call that sits on one row for the timeout. A slow batch that moves is not stuck.
//
// Time is counted in looks rather than read from a clock, so a machine that was suspended blames
// no call.
#pragma once

#include <utility>

#include "base/clock.hpp"
#include "executor/call_watch.hpp"

namespace gale::worker {

class Watchdog {
 public:
  /// Looks must be at least this far apart.
  static constexpr Duration interval = 100ms;

  explicit Watchdog(Duration timeout) : timeout_(timeout) {}

  /// Returns the task that is stuck, if one is.
  const executor::HostedTask* look(const executor::CallWatch& watch) {
    const executor::CallWatch::Position position = watch.position();
    const executor::CallWatch::Position previous = std::exchange(last_, position);
    still_for_ = position.task != nullptr && position == previous ? still_for_ + interval : 0s;
    // Rows that turned slow in mid-batch must not keep acks and timers waiting.
    if (position.task != nullptr && position.call == previous.call) position.task->ask_to_yield();
    return still_for_ >= control::limit_of(position.kind, timeout_) ? position.task : nullptr;
  }

  [[nodiscard]] control::Call call() const { return last_.kind; }
  [[nodiscard]] Duration still_for() const { return still_for_; }

 private:
  Duration timeout_;
  executor::CallWatch::Position last_;
  Duration still_for_{0};
};

}  // namespace gale::worker
