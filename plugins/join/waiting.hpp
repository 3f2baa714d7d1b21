// The tuples of a join that wait for partners, until the watermark says that none can still come. Used on
// the task's thread.
//
// 1. Tuples of one key, side and time share a slot, and so their partners.
// 2. A key has a timer for its earliest tuple, at which all that are due go.
// 3. A tuple that goes has had a partner if one still waits, or else if one that went has marked it.
// 4. `times_` lists the slots. It is no managed state, so it changes only once a call can no longer fail.
#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/inlined_vector.h>

#include <gale/event_time.hpp>
#include <gale/kit/keyed_map.hpp>

namespace gale::join {

class Waiting {
 public:
  static void declare(const std::string& meaning, Shape& shape) {
    shape.slotted_state<Tuples>("tuples").meaning(meaning);
    shape.slotted_state<bool>("matched");
  }

  Waiting(const Context& c, Millis within)
      : within_(within), task_(c.task()), time_(c), tuples_(c, "tuples"), matched_(c, "matched") {
    tuples_.for_each([&](const Key& key, std::int64_t slot, const Tuples& /*tuples*/) {
      times_[key][slot & 1].insert(slot >> 1);
      ++slots_;
    });
    note_checkpoint();
  }

  [[nodiscard]] Key key_of(const Tuple& in) const { return tuples_.key_of(in); }

  /// Calls `pair(const Key& partner)` for each that waits on the other side, and then keeps the tuple.
  template <class Pair>
  void add(const Key& key, std::size_t side, Millis time, Values tuple, Pair pair) {
    Times& times = times_[key];
    if (time < earliest_of(times)) time_.set_timer(key, time + within_ + 1);
    const auto& others = times[1 - side];
    for (auto at = others.lower_bound(time - within_); at != others.end() && *at <= time + within_; ++at) {
      for (const Key& partner : *tuples_.find(key, slot_of(1 - side, *at))) pair(partner);
    }
    tuples_.append(key, slot_of(side, time), Key(tuple));
    const std::size_t before = times[side].size();
    times[side].insert(times[side].end(), time);
    slots_ += times[side].size() - before;
    if (slots_ > plenty_) task_.hurry_checkpoint();
  }

  /// For the key's timer. Calls `unmatched(side, const Key& tuple)` for each that goes with no partner.
  template <class Unmatched>
  void expire(const Key& key, Unmatched unmatched) {
    const auto found = times_.find(key);
    if (found == times_.end()) return;
    Times& times = found->second;
    Millis until = time_.watermark() - within_ - 1;
    for (const std::size_t side : {0, 1}) until = look_up_due(key, side, times, until);
    for (const std::size_t side : {0, 1}) let_go(key, side, times, until, unmatched);
    for (auto& side : times) {
      const std::size_t before = side.size();
      side.erase(side.begin(), side.upper_bound(until));
      slots_ -= before - side.size();
    }
    if (const Millis next = earliest_of(times); next != end_of_time)
      time_.set_timer(key, next + within_ + 1);
    else
      times_.erase(found);
  }

  /// A backlog may hold years of event time in a second. Moving the watermark sooner keeps state small.
  void note_checkpoint() { plenty_ = slots_ + std::max<std::size_t>(20'000, slots_ / 4); }

 private:
  using Tuples = absl::InlinedVector<Key, 1>;
  using Times = std::array<absl::btree_set<Millis>, 2>;  ///< By side.

  static constexpr std::size_t most_at_once = 256;

  static std::int64_t slot_of(std::size_t side, Millis time) {
    return (2 * time) + static_cast<std::int64_t>(side);
  }

  static Millis earliest_of(const Times& times) {
    Millis earliest = end_of_time;
    for (const auto& side : times) {
      if (!side.empty()) earliest = std::min(earliest, *side.begin());
    }
    return earliest;
  }

  /// Looks up a side's tuples up to a time, or fewer if they are many, and returns how far it got. In a loop
  /// as short as this the waits for memory overlap, which spares `let_go` them.
  [[gnu::flatten]] Millis look_up_due(const Key& key, std::size_t side, const Times& times, Millis until) {
    std::size_t count = 0;
    for (const Millis time : times[side]) {
      if (time > until) break;
      if (tuples_.find(key, slot_of(side, time)) != nullptr && ++count == most_at_once) return time;
    }
    return until;
  }

  /// Erases a side's tuples up to a time, and marks the partners that outlast them.
  template <class Unmatched>
  void let_go(const Key& key, std::size_t side, const Times& times, Millis until, Unmatched unmatched) {
    const auto& others = times[1 - side];
    auto partner = others.begin();
    Millis reach = until;
    for (const Millis time : times[side]) {
      if (time > until) break;
      const std::int64_t slot = slot_of(side, time);
      reach = time + within_;
      while (partner != others.end() && *partner < time - within_) ++partner;
      if ((partner == others.end() || *partner > reach) && matched_.find(key, slot) == nullptr) {
        for (const Key& tuple : *tuples_.find(key, slot)) unmatched(side, tuple);
      }
      tuples_.erase(key, slot);
      matched_.erase(key, slot);
    }
    for (; partner != others.end() && *partner <= reach; ++partner) {
      const std::int64_t slot = slot_of(1 - side, *partner);
      if (*partner > until && matched_.find(key, slot) == nullptr) matched_.at(key, slot) = true;
    }
  }

  Millis within_;
  Task task_;
  EventTime time_;
  Slotted<Tuples> tuples_;
  Slotted<bool> matched_;
  kit::KeyedMap<Times> times_;
  std::size_t slots_ = 0;
  std::size_t plenty_ = 0;
};

}  // namespace gale::join
