// `join`: pairs the tuples of two inputs that have the same key and are close in time.
//
// A tuple is paired with those of the other side that came before it, and then waits for the rest.
#include <gale/kit/order.hpp>
#include <gale/kit/time_options.hpp>
#include <gale/plugin.hpp>

#include "sides.hpp"
#include "waiting.hpp"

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
    Waiting::declare(meaning, shape);
  }

  explicit Join(const Context& c)
      : sides_(sides_of(c)),
        key_names_(c.option<Names>("key")),
        unmatched_{c.stream("unmatched_left"), c.stream("unmatched_right")},
        time_(c),
        waiting_(c, within_of(c)) {
    time_.hold_back(within_of(c) + 1);
  }

  void execute(const Tuple& in, Output& out) {
    const Millis time = time_.of(in);
    const std::size_t side = in.input() == sides_[0].input ? 0 : 1;
    if (time < time_.watermark()) {
      time_.divert_late(in, out);
      return;
    }
    const Key key = waiting_.key_of(in);
    // As in SQL, null equals nothing.
    for (std::size_t i = 0; i < key.size(); ++i) {
      if (key[i].is_null()) {
        out.to(unmatched_[side]).emit_values(in.values());
        return;
      }
    }
    check_types(key, side);

    waiting_.add(key, side, time, in.values(), [&](const Key& partner) {
      if (side == 0)
        emit_pair(key, in.values(), partner, out);
      else
        emit_pair(key, partner, in.values(), out);
    });
  }

  void event_timer(const Key& key, Millis /*expiry*/, Output& out) {
    waiting_.expire(key, [&](std::size_t side, const Key& tuple) {
      start_row_with(tuple);
      out.to(unmatched_[side]).emit_values(row_);
    });
  }

  void checkpoint(Output& /*out*/) { waiting_.note_checkpoint(); }

 private:
  static Millis within_of(const Context& c) {
    return kit::whole_milliseconds(c.option<Duration>("within"), "within");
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

  void emit_pair(const Key& key, const auto& left, const auto& right, Output& out) {
    start_row_with(key);
    for (const std::uint32_t place : sides_[0].beside_key) row_.push_back(left[place]);
    for (const std::uint32_t place : sides_[1].beside_key) row_.push_back(right[place]);
    out.emit_values(row_);
  }

  void start_row_with(const Key& values) {
    row_.clear();
    values.append_to(row_);
  }

  Sides sides_;
  Names key_names_;
  std::vector<std::array<unsigned, 2>> key_types_{key_names_.size()};  ///< What each side has had.
  std::array<Stream, 2> unmatched_;
  EventTime time_;
  Waiting waiting_;
  std::vector<Value> row_;
};

}  // namespace
}  // namespace gale::join

GALE_PLUGIN(gale::bolt<gale::join::Join>("join"))
