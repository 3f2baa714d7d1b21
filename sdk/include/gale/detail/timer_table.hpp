// Timers as managed state, whatever their clock.
#pragma once

#include <algorithm>
#include <gale/state.hpp>

namespace gale::detail {

/// The table has a slot for each timer. The heap has them all in order, and also some that were cancelled.
class TimerTable : public Table<bool, Millis> {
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
      if (!heap_.empty()) __builtin_prefetch(heap_.front().entry);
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

  void end_call() override {
    Table::end_call();
    if (heap_.size() > rebuild_at_) rebuild_heap();
  }

 protected:
  /// These count cancelled ones too.
  [[nodiscard]] std::size_t waiting() const { return heap_.size(); }
  [[nodiscard]] Millis earliest() const { return heap_.empty() ? end_of_time : heap_.front().time; }

 private:
  struct Due {
    Millis time;
    const Entry* entry;
  };

  void push(Due due) {
    heap_.push_back(due);
    std::ranges::push_heap(heap_, std::greater(), &Due::time);
  }

  void rebuild_heap() {
    heap_.clear();
    for_each([&](const Entry& entry) { heap_.push_back({entry.slot, &entry}); });
    std::ranges::make_heap(heap_, std::greater(), &Due::time);
    // It walks the whole table, which is as large as it ever was.
    rebuild_at_ = std::max(rebuild_at_, (2 * heap_.size()) + 1024);
  }

  std::vector<Due> heap_;
  std::size_t rebuild_at_ = 0;
};

template <class Timers>
class TimersDeclaration final : public SlottedDeclaration<bool> {
 public:
  using SlottedDeclaration::SlottedDeclaration;
  [[nodiscard]] std::unique_ptr<Store> open(const Context& context, std::uint32_t index) const override {
    return std::make_unique<Timers>(context, index, *this);
  }
};

}  // namespace gale::detail
