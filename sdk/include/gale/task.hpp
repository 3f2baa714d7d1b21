// A task's line to its executor: logging, the clock, and ways to have `poll` called.
// Copy it freely; it is valid until the plugin's destructor returns.
#pragma once

#include <gale/abi_checkpoint.h>
#include <gale/abi_time.h>

#include <chrono>
#include <string_view>

namespace gale {

using Time = std::chrono::steady_clock::time_point;

/// Milliseconds since 1970, UTC.
using Millis = std::int64_t;
inline constexpr Millis before_all_time = INT64_MIN;
inline constexpr Millis end_of_time = INT64_MAX;

class Task {
 public:
  explicit Task(gale_host* host) : host_(host) {}

  /// Any thread. The line gets the component's name and task id.
  void log(gale_level level, std::string_view text) const {
    host_->log(host_, level, {text.data(), text.size()});
  }

  [[nodiscard]] Time now() const { return Time(std::chrono::nanoseconds(host_->now(host_))); }

  /// Any thread. Asks for a poll soon.
  void wake() const { host_->wake(host_); }
  /// Asks for one poll at `time`. Only the earliest request is kept, so ask again when polled.
  void wake_at(Time time) const { host_->wake_at(host_, time.time_since_epoch().count()); }
  /// Asks for a poll whenever `fd` has one of the poll(2) `events`.
  void watch(int fd, int events) const { host_->watch(host_, fd, events); }
  /// Call this before closing a watched descriptor.
  void unwatch(int fd) const { watch(fd, 0); }

  [[nodiscard]] Millis wall_time() const { return state_calls()->wall_time(host_); }
  /// Has the file synced, in the background, before the next checkpoint commits.
  void sync_for_checkpoint(int fd) const { state_calls()->sync(host_, fd); }
  /// Starts the next checkpoint now, as when much is waiting for it.
  void hurry_checkpoint() const { state_calls()->hurry(host_); }

  // For the rest of the SDK:
  [[nodiscard]] gale_host* host() const { return host_; }
  [[nodiscard]] const gale_state_host* state_calls() const {
    return static_cast<const gale_state_host*>(host_->extension(host_, GALE_STATE_EXTENSION));
  }
  [[nodiscard]] const gale_time_host* time_calls() const {
    return static_cast<const gale_time_host*>(host_->extension(host_, GALE_TIME_EXTENSION));
  }

 private:
  gale_host* host_;
};

}  // namespace gale
