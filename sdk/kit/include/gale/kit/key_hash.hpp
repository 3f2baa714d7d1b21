// The hash of a key. It is by value and the same in every process and release, because routing and
// stored state both rest on it.
#pragma once

#include <cstdint>
#include <gale/detail/short_text.hpp>
#include <gale/value.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace gale::kit {

using gale::detail::ShortText;

[[gnu::flatten]] inline std::uint64_t hash_text(const ShortText& text, std::uint64_t seed = 0) {
  const auto words = text.words();
  return XXH3_64bits_withSeed(words.data(), sizeof words, seed);
}

namespace detail {

[[gnu::flatten]] inline std::uint64_t hash_bits(std::uint64_t bits, std::uint32_t type, std::uint64_t seed) {
  return XXH3_64bits_withSeed(&bits, sizeof bits, seed + type);
}

std::uint64_t hash_any(const Value& value, std::uint64_t seed);

}  // namespace detail

/// Pass the result for one field as the `seed` for the next.
inline std::uint64_t hash_value(const Value& value, std::uint64_t seed = 0) {
  if (value.is(GALE_STRING) && value.size <= ShortText::longest)
    return hash_text(ShortText(value.text()), seed);
  if (value.is(GALE_INT)) return detail::hash_bits(value.as.integer, GALE_INT, seed);
  return detail::hash_any(value, seed);
}

std::uint64_t hash_values(Values values);

}  // namespace gale::kit
