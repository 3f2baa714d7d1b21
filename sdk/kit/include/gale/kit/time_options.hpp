// What the bolts that go by time have in common in their options.
#pragma once

#include <gale/event_time.hpp>
#include <stdexcept>

namespace gale::kit {

inline void describe_lateness(Description& d) {
  d.option<Duration>("lateness", default_lateness,
                     "How far a tuple's time may be behind the latest of its file or partition.")
      .at_least(0);
  d.option<Duration>("idle", default_idle,
                     "How long an input that is caught up may be silent before time goes on without it.")
      .at_least(0);
}

/// `fields` has the time field for each input, or nothing for arrival time.
inline void declare_time(const Context& c, const Names& fields, Shape& shape) {
  shape.event_time(fields, c.option<Duration>("lateness"), c.option<Duration>("idle"));
  shape.stream("late", late_fields(c));
}

inline Millis whole_milliseconds(Duration duration, const std::string& option) {
  const std::chrono::milliseconds unit(1);
  if (duration % unit != Duration::zero())
    throw std::invalid_argument("`" + option + "` must be whole milliseconds");
  return duration / unit;
}

/// Throws if a bolt would emit two fields of one name.
inline void require_distinct(Names fields, const std::string& remedy) {
  std::ranges::sort(fields);
  const auto twice = std::ranges::adjacent_find(fields);
  if (twice != fields.end())
    throw std::invalid_argument("it would emit two fields named '" + *twice + "'; " + remedy);
}

}  // namespace gale::kit
