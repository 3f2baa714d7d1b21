// A map by key that is no managed state, for what a plugin can make again from that. One thread. Link
// absl::flat_hash_map.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <gale/key.hpp>

namespace gale::kit {

struct HashOfKey {
  std::size_t operator()(const Key& key) const { return absl::HashOf(key.hash()); }
};

template <class T>
using KeyedMap = absl::flat_hash_map<Key, T, HashOfKey>;

}  // namespace gale::kit
