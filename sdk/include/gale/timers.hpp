// Timers per key, by the wall clock. They are managed state. Declare `d.timers()`, and define
//
//   void timer(const gale::Key& key, gale::Millis time, gale::Output& out);
//
// A timer fires once, at its time or later, and the earliest first. At the end of the input all that
// are left fire; a stop fires none early.
#pragma once

#include <algorithm>
#include <gale/state.hpp>
#include <limits>

namespace gale {
namespace detail {

/// The table has a slot for each timer. The heap has them all in order, and also some that were cancelled.
class TimerTable final : public Table<bool, Millis> {
 public:
  TimerTable(const Context& context, std::uint32_t index, const KeyedDeclaration<bool>& declared)
      : Table(context, index, declared) {
    rebuild_heap();
  }

  void set(const KeyView& key, Millis time) {
    if (find(key, time) == nullptr) push({time, &change(key, time)});
  }

  void cancel(const KeyView& key, Millis time) { erase(key, time); }

  [[nodiscard]] Millis latest() const {
    return heap_.empty() ? 0 : std::ranges::max(heap_, {}, &Due::time).time;
  }

  /// Calls `fire(key, time)` for the earliest timer up to `until`. False if there is none.
  template <class Fire>
  bool fire_next(Millis until, Fire fire) {
    while (!heap_.empty() && heap_.front().time <= until) {
      std::ranges::pop_heap(heap_, std::greater(), &Due::time);
      const Due due = heap_.back();
      heap_.pop_back();
      if (!is_live(*due.entry) || due.entry->slot != due.time) continue;
      cancel(due.entry->key, due.time);
      try {
        fire(due.entry->key, due.time);
      } catch (...) {
        push(due);  // Undoing the attempt brings the timer back.
        throw;
      }
      return true;
    }
    return false;
  }

  /// The alarm has been taken, by whatever it was that rang.
  void note_poll() { alarm_for_ = no_time; }

  void end_call() override {
    Table::end_call();
    if (heap_.size() > rebuild_at_) rebuild_heap();
    if (heap_.empty() || heap_.front().time >= alarm_for_) return;
    alarm_for_ = heap_.front().time;
    // A long wait is cut up, so that it follows a clock that is set.
    const Millis now = task().wall_time();
    task().wake_at(task().now() + std::chrono::milliseconds(std::clamp(alarm_for_, now, now + 10'000) - now));
  }

 private:
  struct Due {
    Millis time;
    const Entry* entry;
  };
  static constexpr Millis no_time = std::numeric_limits<Millis>::max();

  void push(Due due) {
    heap_.push_back(due);
    std::ranges::push_heap(heap_, std::greater(), &Due::time);
  }

  void rebuild_heap() {
    heap_.clear();
    for_each([&](const Entry& entry) { push({entry.slot, &entry}); });
    rebuild_at_ = (2 * heap_.size()) + 1024;
  }

  std::vector<Due> heap_;
  std::size_t rebuild_at_ = 0;
  Millis alarm_for_ = no_time;
};

class TimersDeclaration final : public SlottedDeclaration<bool> {
 public:
  TimersDeclaration() : SlottedDeclaration("timers") {}
  [[nodiscard]] std::unique_ptr<Store> open(const Context& context, std::uint32_t index) const override {
    return std::make_unique<TimerTable>(context, index, *this);
  }
};

}  // namespace detail

class Timers {
 public:
  explicit Timers(const Context& context)
      : table_(&detail::Stores::require<detail::TimerTable>(context, "", "timers()")),
        task_(context.task()) {}

  [[nodiscard]] Millis now() const { return task_.wall_time(); }
  /// Setting one that the key has already does nothing.
  void set(const HasKey auto& of, Millis time) { table_->set(detail::key_in(*table_, of), time); }
  void cancel(const HasKey auto& of, Millis time) { table_->cancel(detail::key_in(*table_, of), time); }

 private:
  detail::TimerTable* table_;
  Task task_;
};

inline Shape& Shape::timers() {
  declare_state(std::make_shared<detail::TimersDeclaration>());
  return *this;
}

}  // namespace gale
