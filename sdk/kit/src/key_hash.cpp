#include <gale/kit/key_hash.hpp>

namespace gale::kit {

std::uint64_t hash_values(Values values) {
  std::uint64_t hash = 0;
  for (const Value& value : values) hash = hash_value(value, hash);
  return hash;
}

}  // namespace gale::kit
