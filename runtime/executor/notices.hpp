// An executor's errors and outages: logged, though no more than a few at a time, and kept for reports.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>

#include "base/clock.hpp"
#include "control/report.hpp"

namespace gale::executor {

class Notices {
 public:
  void error(const std::string& text, Time now);
  /// An empty text ends the outage.
  void outage(const std::string& text, Time now);

  /// Any thread.
  void fill(control::ExecutorReport& report) const;

 private:
  void log(const std::string& text, Time now);

  mutable std::mutex mutex_;
  std::string last_error_;
  std::string outage_;
  Time period_end_;
  std::uint64_t in_period_ = 0;
};

}  // namespace gale::executor
