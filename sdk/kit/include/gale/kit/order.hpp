// One order for all values, as `min`, `max` and ranking need.
#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <gale/value.hpp>

namespace gale::kit {

/// Null, then bools, numbers, strings, bytes, lists and maps. Ints and floats are compared exactly, with NaN
/// above them all, and strings by their bytes.
inline std::weak_ordering compare(const Value& a, const Value& b) {
  if (a.is(GALE_INT) && b.is(GALE_INT)) return a.as.integer <=> b.as.integer;
  const auto kind = [](const Value& value) {
    return value.is(GALE_FLOAT) ? std::uint32_t{GALE_INT} : value.type;
  };
  if (kind(a) != kind(b) || a.is_null()) return kind(a) <=> kind(b);
  if (a.is(GALE_BOOL)) return a.boolean() <=> b.boolean();
  if (a.type >= GALE_LIST) {
    return std::lexicographical_compare_three_way(a.items().begin(), a.items().end(), b.items().begin(),
                                                  b.items().end(), compare);
  }
  if (kind(a) != GALE_INT) return a.bytes() <=> b.bytes();
  // A long double holds either kind of number exactly.
  const auto number = [](const Value& value) -> long double {
    return value.is(GALE_INT) ? static_cast<long double>(value.as.integer) : value.as.real;
  };
  const long double x = number(a);
  const long double y = number(b);
  if (std::isnan(x) || std::isnan(y)) return std::isnan(x) <=> std::isnan(y);
  return x < y   ? std::weak_ordering::less
         : x > y ? std::weak_ordering::greater
                 : std::weak_ordering::equivalent;
}

}  // namespace gale::kit
