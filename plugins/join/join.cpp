// `join`: pairs the tuples of two inputs that have the same key and are close in time.
//
// A tuple is paired with those of the other side that came before it, and is kept until the watermark
// says that no partner can still come. Tuples of one key, side and time share a slot, and so their partners.
#include <absl/container/btree_set.h>

#include <gale/kit/order.hpp>
#include <gale/kit/time_options.hpp>
#include <gale/plugin.hpp>

#include "sides.hpp"

namespace gale::join {
namespace {

class Join : public Bolt {
 public:
  static void describe(Description& d) {
    d.summary("Pairs the tuples of two inputs that have the same key and are close in time.");
    d.required<std::string>("left", "One input: a component's id, or ID.STREAM.");
    d.required<std::string>("right", "The other.");
    d.required<Names>("key", "The fields that must be equal.");
    d.optional<Names>(
        "time",
        "The field with the event time, or the left's and the right's. Default: the time of arrival.");
    d.required<Duration>("within", "How far apart a pair's times may be, either way.").at_least(0);
    kit::describe_lateness(d);
  }

  static void plan(const Context& c, Shape& shape) {
    const Sides sides = sides_of(c);
    const Names time = time_fields(c, sides);
    shape.key(c.option<Names>("key")).output(pair_fields(c, sides));
    std::string meaning = "a join within " + std::to_string(within_of(c)) + " ms";
    for (const Side& side : sides) {
      shape.stream("unmatched_" + side.name, side.fields);
      meaning += "; " + side.name + " by " + (time.empty() ? "arrival" : time[side.input]) + ":";
      for (const std::string& field : side.fields) meaning += " " + field;
      // Sides that look alike could be swapped unnoticed.
      if (sides[0].fields == sides[1].fields) meaning += " from " + c.option<std::string>(side.name);
    }
    kit::declare_time(c, time, shape);
    shape.slotted_state<std::vector<Key>>("tuples").meaning(meaning);
    shape.slotted_state<bool>("matched");
  }

  explicit Join(const Context& c)
      : sides_(sides_of(c)),
        key_names_(c.option<Names>("key")),
        unmatched_{c.stream("unmatched_left"), c.stream("unmatched_right")},
        within_(within_of(c)),
        time_(c),
        tuples_(c, "tuples"),
        matched_(c, "matched") {
    time_.hold_back(within_ + 1);
    tuples_.for_each([&](const Key& key, std::int64_t slot, const std::vector<Key>& /*tuples*/) {
      index_.insert(place_of(key, slot & 1, slot >> 1));
    });
  }

  void execute(const Tuple& in, Output& out) {
    const Millis time = time_.of(in);
    const std::size_t side = in.input() == sides_[0].input ? 0 : 1;
    if (time < time_.watermark()) {
      time_.divert_late(in, out);
      return;
    }
    const Key key = tuples_.key_of(in);
    // As in SQL, null equals nothing.
    for (std::size_t i = 0; i < key.size(); ++i) {
      if (key[i].is_null()) {
        out.to(unmatched_[side]).emit_values(in.values());
        return;
      }
    }
    check_types(key, side);

    Key tuple(in.values());
    const Place last = place_of(key, 1 - side, time + within_);
    for (auto at = index_.lower_bound(place_of(key, 1 - side, time - within_));
         at != index_.end() && *at <= last; ++at) {
      const std::int64_t slot = slot_of(1 - side, at->second);
      const std::vector<Key>* partners = tuples_.find(key, slot);
      if (partners == nullptr) continue;
      for (const Key& partner : *partners)
        emit_pair(key, side == 0 ? tuple : partner, side == 0 ? partner : tuple, out);
      mark_matched(key, slot);
      mark_matched(key, slot_of(side, time));
    }
    tuples_.append(key, slot_of(side, time), std::move(tuple));
    index_.insert(place_of(key, side, time));
    time_.set_timer(key, time + within_ + 1);
  }

  void event_timer(const Key& key, Millis expiry, Output& out) {
    const Millis time = expiry - within_ - 1;
    for (const std::size_t side : {0, 1}) {
      const std::int64_t slot = slot_of(side, time);
      const std::vector<Key>* tuples = tuples_.find(key, slot);
      if (tuples == nullptr) continue;
      if (matched_.find(key, slot) == nullptr) emit_unmatched(side, *tuples, out);
      tuples_.erase(key, slot);
      matched_.erase(key, slot);
      index_.erase(place_of(key, side, time));
    }
  }

 private:
  /// A key's hash with the side, and a time.
  using Place = std::pair<std::uint64_t, Millis>;

  static Millis within_of(const Context& c) {
    return kit::whole_milliseconds(c.option<Duration>("within"), "within");
  }
  static std::int64_t slot_of(std::size_t side, Millis time) {
    return (2 * time) + static_cast<std::int64_t>(side);
  }
  static Place place_of(const Key& key, std::size_t side, Millis time) {
    return {(std::uint64_t{key.hash()} * 2) + side, time};
  }

  /// Numbers on one side and only their spellings on the other, as from JSON and untyped CSV, never pair.
  void check_types(const Key& key, std::size_t side) {
    constexpr unsigned number = 1;
    constexpr unsigned spelling = 2;
    constexpr unsigned other = 4;
    for (std::size_t i = 0; i < key.size(); ++i) {
      std::array<unsigned, 2>& seen = key_types_[i];
      if (!key[i].is(GALE_STRING))
        seen[side] |= key[i].is(GALE_INT) ? number : other;
      else if ((seen[side] & other) == 0)
        seen[side] |= kit::number_in(key[i]).is(GALE_INT) ? spelling : other;
      if (seen[0] * seen[1] != number * spelling) continue;
      throw Fatal("the key '" + key_names_[i] + "' is text on the " +
                  sides_[seen[0] == spelling ? 0 : 1].name +
                  " and a number on the other side, so nothing can pair; give it one type where it is read");
    }
  }

  void mark_matched(const Key& key, std::int64_t slot) {
    if (matched_.find(key, slot) == nullptr) matched_.at(key, slot) = true;
  }

  void emit_pair(const Key& key, const Key& left, const Key& right, Output& out) {
    start_row_with(key);
    for (const std::uint32_t place : sides_[0].beside_key) row_.push_back(left[place]);
    for (const std::uint32_t place : sides_[1].beside_key) row_.push_back(right[place]);
    out.emit_values(row_);
  }

  void emit_unmatched(std::size_t side, const std::vector<Key>& tuples, const Output& out) {
    for (const Key& tuple : tuples) {
      start_row_with(tuple);
      out.to(unmatched_[side]).emit_values(row_);
    }
  }

  void start_row_with(const Key& values) {
    row_.clear();
    for (std::size_t i = 0; i < values.size(); ++i) row_.push_back(values[i]);
  }

  Sides sides_;
  Names key_names_;
  std::vector<std::array<unsigned, 2>> key_types_{key_names_.size()};  ///< What each side has had.
  std::array<Stream, 2> unmatched_;
  Millis within_;
  EventTime time_;
  Slotted<std::vector<Key>> tuples_;
  Slotted<bool> matched_;
  /// Where there may be tuples, in order. It is no managed state, and each hit is looked up in that.
  absl::btree_set<Place> index_;
  std::vector<Value> row_;
};

}  // namespace
}  // namespace gale::join

GALE_PLUGIN(gale::bolt<gale::join::Join>("join"))
