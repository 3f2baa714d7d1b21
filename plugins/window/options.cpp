#include "options.hpp"

#include <absl/strings/str_join.h>

#include <gale/kit/time_options.hpp>

namespace gale::window {
namespace {

/// Each tuple is in this many windows at most, and so can lead to as many results.
constexpr std::int64_t most_overlap = 100'000;

std::int64_t amount_of(const Extent& extent, const std::string& option) {
  const std::int64_t amount =
      extent.is_count ? extent.amount : kit::whole_milliseconds(Duration(extent.amount), option);
  if (amount <= 0) throw std::invalid_argument("`" + option + "` must be above 0");
  if (amount > std::int64_t{1} << 50U) throw std::invalid_argument("`" + option + "` is too large");
  return amount;
}

std::vector<Aggregate> read_aggregates(Value given) {
  if (given.is_null()) return {Aggregate::parse("count", "count")};
  if (!given.is(GALE_MAP))
    throw std::invalid_argument("`aggregate` must be a map, such as {hits: count, total: sum(bytes)}");
  std::vector<Aggregate> all;
  for (std::size_t i = 0; i < given.items().size(); i += 2) {
    const Value& text = given.items()[i + 1];
    all.push_back(Aggregate::parse(std::string(given.items()[i].text()),
                                   std::string(text.is(GALE_STRING) ? text.text() : text.type_name())));
  }
  return all;
}

}  // namespace

void Options::describe(Description& d) {
  d.optional<Extent>("size", "How long a window is: a duration, or a count of tuples.");
  d.optional<Extent>("slide", "From one window's start to the next's. Default: the size.");
  d.optional<Duration>("gap", "In place of size: a session ends after this much silence.");
  d.option<Names>("key", {}, "The fields that each window is kept for.");
  d.optional<std::string>("time", "The field with the event time. Default: the time of arrival.");
  kit::describe_lateness(d);
  d.optional<Data>("aggregate",
                   "A map from field to count, or to count, sum, avg, min, max, first or last of a field, as "
                   "in sum(bytes). Default: {count: count}.");
  d.optional<Data>("top",
                   "{n: N, by: FIELD} keeps each window's N keys with the largest value of that aggregate.");
}

Options::Options(const Context& c)
    : key(c.option<Names>("key")), aggregates(read_aggregates(c.option<Data>("aggregate"))) {
  read_extent(c);
  if (c.has("time")) time = {c.option<std::string>("time")};
  if (c.has("top")) read_top(c.option<Data>("top"));
  kit::require_distinct(output_fields(), "give the aggregate another name");
}

void Options::read_extent(const Context& c) {
  if (c.has("size") == c.has("gap"))
    throw std::invalid_argument("it needs either `size`, or `gap` for sessions");
  if (c.has("gap")) {
    if (c.has("slide")) throw std::invalid_argument("sessions have no `slide`");
    kind = Kind::session;
    size = slide = amount_of({c.option<Duration>("gap").count(), false}, "gap");
    return;
  }
  const auto length = c.option<Extent>("size");
  const Extent step = c.has("slide") ? c.option<Extent>("slide") : length;
  if (length.is_count != step.is_count)
    throw std::invalid_argument("`size` and `slide` must both be durations, or both counts");
  kind = length.is_count ? Kind::count : Kind::time;
  size = amount_of(length, "size");
  slide = amount_of(step, "slide");
  if (slide > size)
    throw std::invalid_argument("`slide` is larger than `size`, so some tuples would be in no window");
  if (kind == Kind::time && size / slide > most_overlap) {
    throw std::invalid_argument("`size` is past the limit of " + std::to_string(most_overlap) +
                                " times `slide`");
  }
}

void Options::read_top(Value given) {
  if (kind != Kind::time)
    throw std::invalid_argument("`top` needs a `size` that is a duration, so that keys share their windows");
  const bool names_by = given.is(GALE_MAP) && given["by"].is(GALE_STRING);
  if (!given.is(GALE_MAP) || !given["n"].is(GALE_INT) || given["n"].integer() < 1 ||
      given.size != (names_by ? 2 : 1)) {
    throw std::invalid_argument("`top` must be like {n: 10, by: count}");
  }
  const auto by =
      names_by ? std::ranges::find(aggregates, given["by"].text(), &Aggregate::name) : aggregates.begin();
  if (by == aggregates.end() || (!names_by && aggregates.size() > 1)) {
    const auto name = [](std::string* out, const Aggregate& aggregate) { *out += aggregate.name; };
    throw std::invalid_argument("the `by` of `top` must be one of the aggregates: " +
                                absl::StrJoin(aggregates, ", ", name));
  }
  top = {static_cast<std::size_t>(given["n"].integer()), static_cast<std::size_t>(by - aggregates.begin())};
}

Names Options::output_fields() const {
  Names fields{"window_start", "window_end"};
  fields.insert(fields.end(), key.begin(), key.end());
  for (const Aggregate& aggregate : aggregates) fields.push_back(aggregate.name);
  if (top) fields.emplace_back("rank");
  return fields;
}

std::string Options::meaning() const {
  const std::string unit = kind == Kind::count ? " tuples" : " ms";
  std::string text = (kind == Kind::session ? "a gap of " : "windows of ") + std::to_string(size) + unit;
  if (slide != size) text += " each " + std::to_string(slide) + unit;
  text += " by " + (time.empty() ? "arrival" : "'" + time.front() + "'");
  for (const Aggregate& aggregate : aggregates) {
    if (aggregate.kind != Aggregate::Kind::count) text += ", " + aggregate.text;
  }
  return text;
}

}  // namespace gale::window
