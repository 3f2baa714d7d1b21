#include "executor/notices.hpp"

#include "base/log.hpp"

namespace gale::executor {

void Notices::error(const std::string& text, Time now) {
  const std::scoped_lock lock(mutex_);
  if (text != last_error_ || now >= period_end_) log(text, now);
  last_error_ = text;
}

void Notices::outage(const std::string& text, Time now) {
  const std::scoped_lock lock(mutex_);
  if (!text.empty() && (outage_.empty() || now >= period_end_)) log(text, now);
  outage_ = text;
}

void Notices::fill(control::ExecutorReport& report) const {
  const std::scoped_lock lock(mutex_);
  report.last_error = last_error_;
  report.unavailable = outage_;
}

void Notices::log(const std::string& text, Time now) {
  constexpr std::uint64_t most = 5;
  if (now >= period_end_) {
    period_end_ = now + 10s;
    in_period_ = 0;
  }
  if (++in_period_ <= most)
    log::warning("{}{}", text, in_period_ == most ? " (the next are not logged for a while)" : "");
}

}  // namespace gale::executor
