// The hash of a key. It is by value and the same in every process and release, because routing and
// stored state both rest on it.
#pragma once

#include <bit>
#include <cstdint>
#include <gale/value.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace gale::kit {

std::uint64_t hash_values(Values values);

/// Pass the result for one field as the `seed` for the next.
inline std::uint64_t hash_value(const Value& value, std::uint64_t seed = 0) {
  seed += value.type;
  if (value.is(GALE_STRING) || value.is(GALE_BYTES))
    return XXH3_64bits_withSeed(value.as.bytes, value.size, seed);
  std::uint64_t bits = 0;
  if (value.is(GALE_BOOL) || value.is(GALE_INT)) {
    bits = value.as.integer;
  } else if (value.is(GALE_FLOAT)) {
    bits = std::bit_cast<std::uint64_t>(value.as.real + 0.0);  // -0.0 equals 0.0
  } else if (value.is(GALE_LIST)) {
    bits = hash_values(value.items());
  } else if (value.is(GALE_MAP)) {
    // A sum, so that the order of the pairs does not count.
    for (std::size_t i = 0; i < value.size; ++i) bits += hash_values(value.items().subspan(2 * i, 2));
  }
  return XXH3_64bits_withSeed(&bits, sizeof bits, seed);
}

}  // namespace gale::kit
