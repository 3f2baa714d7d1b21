// Timers per key, by the wall clock. They are managed state. Declare `d.timers()`, and define
//
//   void timer(const gale::Key& key, gale::Millis time, gale::Output& out);
//
// A timer fires once, at its time or later, and the earliest first. At the end of the input all that
// are left fire; a stop fires none early.
#pragma once

#include <gale/detail/timer_table.hpp>

namespace gale {
namespace detail {

/// It asks for a poll when the earliest is due.
class WallTimers final : public TimerTable {
 public:
  using TimerTable::TimerTable;

  /// The alarm has been taken, by whatever it was that rang.
  void note_poll() { alarm_for_ = end_of_time; }

  void end_call() override {
    TimerTable::end_call();
    if (earliest() >= alarm_for_) return;
    alarm_for_ = earliest();
    // A long wait is cut up, so that it follows a clock that is set.
    const Millis now = task().wall_time();
    task().wake_at(task().now() + std::chrono::milliseconds(std::clamp(alarm_for_, now, now + 10'000) - now));
  }

 private:
  Millis alarm_for_ = end_of_time;
};

}  // namespace detail

class Timers {
 public:
  explicit Timers(const Context& context)
      : table_(&detail::Stores::require<detail::WallTimers>(context, "", "timers()")),
        task_(context.task()) {}

  [[nodiscard]] Millis now() const { return task_.wall_time(); }
  /// Setting one that the key has already does nothing.
  void set(const HasKey auto& of, Millis time) { table_->set(detail::key_in(*table_, of), time); }
  void cancel(const HasKey auto& of, Millis time) { table_->cancel(detail::key_in(*table_, of), time); }

 private:
  detail::WallTimers* table_;
  Task task_;
};

inline Shape& Shape::timers() {
  declare_state(std::make_shared<detail::TimersDeclaration<detail::WallTimers>>("timers"));
  return *this;
}

}  // namespace gale
