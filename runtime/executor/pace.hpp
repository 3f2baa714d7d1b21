// How many tuples to allow in one plugin call, so that a call lasts well under a millisecond with no
// clock read per tuple. Between calls the executor flushes, and serves timers and acks.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/clock.hpp"

namespace gale::executor {

class Pace {
 public:
  [[nodiscard]] std::uint32_t allowance() const { return allowance_; }

  void record(std::uint64_t tuples, Duration took) {
    if (took > 2 * aim) {
      allowance_ = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(tuples * aim / took, 1, most));
    } else if (took < aim && tuples >= allowance_) {
      allowance_ = std::min(2 * allowance_, most);
    }
  }

 private:
  static constexpr Duration aim = 250us;
  static constexpr std::uint32_t most = 4096;

  std::uint32_t allowance_ = 1;
};

}  // namespace gale::executor
