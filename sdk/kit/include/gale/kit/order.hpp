// One order for all values, as `min`, `max` and ranking need.
#pragma once

#include <algorithm>
#include <charconv>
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
  if (a.is(GALE_BOOL)) return a.as.integer <=> b.as.integer;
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
  if (std::isnan(x) || std::isnan(y))
    return static_cast<int>(std::isnan(x)) <=> static_cast<int>(std::isnan(y));
  return x < y   ? std::weak_ordering::less
         : x > y ? std::weak_ordering::greater
                 : std::weak_ordering::equivalent;
}

/// The number that a string spells plainly, as "12" and "-1.5e3" do; else the value as it is.
inline Value number_in(const Value& value) {
  if (!value.is(GALE_STRING) || value.size == 0) return value;
  const char* const end = value.as.bytes + value.size;
  const auto spells = [&](auto& number) {
    const std::from_chars_result read = std::from_chars(value.as.bytes, end, number);
    return read.ec == std::errc() && read.ptr == end;
  };
  if (std::int64_t whole = 0; spells(whole)) return whole;
  if (double real = 0; spells(real) && std::isfinite(real)) return real;
  return value;
}

}  // namespace gale::kit
