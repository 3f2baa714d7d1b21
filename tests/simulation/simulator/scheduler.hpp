// Simulated time, and the order in which things happen in it. One thread.
//
// Everything that a real thread or wire would do is an event, and each is late by a random amount,
// so the seed decides who goes first. An event that spends time moves only its own clock, as a
// thread with a core to itself would.
#pragma once

#include <functional>
#include <map>
#include <utility>

#include "simulation/simulator/random.hpp"

namespace gale::sim {

class Scheduler final : public Clock {
 public:
  using Event = std::function<void()>;
  /// Hears of each stretch of time that the running event spends.
  using Onlooker = std::function<void(Time from, Time to)>;

  static constexpr Time start{1h};

  explicit Scheduler(std::uint64_t seed) : random_(seed) {}

  [[nodiscard]] Time now() const override { return now_; }
  [[nodiscard]] Millis wall_time() const override { return 1'700'000'000'000 + ((now_ - start) / 1ms); }
  [[nodiscard]] Random& random() { return random_; }

  /// From now on nothing is late by more than microseconds, for tests of timers.
  void keep_punctual() { punctual_ = true; }

  Duration lateness() {
    if (punctual_ || !random_.one_in(20)) return random_.up_to(20us);
    return random_.up_to(random_.one_in(20) ? 20ms : 1ms);
  }

  /// Events of one time keep their order.
  void at(Time time, Event event) { events_.emplace(time, std::move(event)); }
  void soon(Event event) { at(now_ + lateness(), std::move(event)); }

  /// Like `soon`, but behind all that was sent along the same line. `line` is when the last is due.
  void in_order(Time& line, Event event, Duration delay = 0s) {
    line = std::max(line, now_ + delay + lateness());
    at(line, std::move(event));
  }

  /// Until the running event ends.
  void set_onlooker(Onlooker onlooker) { onlooker_ = std::move(onlooker); }

  void spend(Duration time) {
    now_ += time;
    if (onlooker_) onlooker_(now_ - time, now_);
  }

  /// False if there was no event.
  bool run_next() {
    if (events_.empty()) return false;
    const auto event = events_.extract(events_.begin());
    now_ = event.key();
    event.mapped()();
    onlooker_ = nullptr;
    return true;
  }

 private:
  Random random_;
  Time now_ = start;
  std::multimap<Time, Event> events_;
  Onlooker onlooker_;
  bool punctual_ = false;
};

}  // namespace gale::sim
