// Time for state machines, which take a Clock so that tests can drive them without sleeping.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <gale/description.hpp>
#include <gale/task.hpp>

namespace gale {

using namespace std::chrono_literals;

inline constexpr Time never = Time::max();

class Clock {
 public:
  virtual ~Clock() = default;
  [[nodiscard]] virtual Time now() const = 0;
  /// Unlike `now`, it lasts through a restart, and can be set.
  [[nodiscard]] virtual Millis wall_time() const {
    return std::chrono::system_clock::now().time_since_epoch() / 1ms;
  }
};

class SteadyClock final : public Clock {
 public:
  [[nodiscard]] Time now() const override { return std::chrono::steady_clock::now(); }
};

/// The pause after the given number of failures: 1 ms, doubling up to `longest`.
inline Duration backoff(std::uint32_t failures, Duration longest) {
  return std::min<Duration>(1ms * (std::int64_t{1} << (std::clamp(failures, 1U, 30U) - 1)), longest);
}

}  // namespace gale
