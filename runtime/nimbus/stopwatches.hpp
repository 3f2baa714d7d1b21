// How long named things have been so. They start over with each leader, as Storm's waits do. One thread.
#pragma once

#include <map>
#include <string>

#include "base/clock.hpp"

namespace gale::nimbus {

class Stopwatches {
 public:
  /// Forgets those that were not read since the last round.
  void begin_round(Time now) {
    earlier_ = std::exchange(started_, {});
    now_ = now;
  }

  Duration read(const std::string& name) {
    const auto earlier = earlier_.find(name);
    return now_ -
           started_.try_emplace(name, earlier != earlier_.end() ? earlier->second : now_).first->second;
  }

  [[nodiscard]] bool is_any_running() const { return !started_.empty(); }

 private:
  Time now_;
  std::map<std::string, Time> started_;
  std::map<std::string, Time> earlier_;
};

}  // namespace gale::nimbus
