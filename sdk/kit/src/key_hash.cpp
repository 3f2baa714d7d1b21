#include <bit>
#include <gale/kit/key_hash.hpp>

namespace gale::kit {

[[gnu::flatten]] std::uint64_t detail::hash_any(const Value& value, std::uint64_t seed) {
  if (value.is(GALE_STRING) || value.is(GALE_BYTES))
    return XXH3_64bits_withSeed(value.as.bytes, value.size, seed + value.type);
  std::uint64_t bits = 0;
  if (value.is(GALE_BOOL)) {
    bits = value.as.integer;
  } else if (value.is(GALE_FLOAT)) {
    bits = std::bit_cast<std::uint64_t>(value.as.real + 0.0);  // -0.0 equals 0.0
  } else if (value.is(GALE_LIST)) {
    bits = hash_values(value.items());
  } else if (value.is(GALE_MAP)) {
    // A sum, so that the order of the pairs does not count.
    for (std::size_t i = 0; i < value.size; ++i) bits += hash_values(value.items().subspan(2 * i, 2));
  }
  return hash_bits(bits, value.type, seed);
}

[[gnu::noinline]] std::uint64_t hash_values(Values values) {
  std::uint64_t hash = 0;
  for (const Value& value : values) hash = hash_value(value, hash);
  return hash;
}

}  // namespace gale::kit
