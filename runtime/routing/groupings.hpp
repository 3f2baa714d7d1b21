// The groupings that send each tuple to exactly one task. Inline, for the emit path.
#pragma once

#include <algorithm>
#include <gale/kit/key_hash.hpp>

#include "routing/key_group.hpp"
#include "routing/route.hpp"

namespace gale::routing {

constexpr bool picks_one(topology::GroupingType grouping) {
  using enum topology::GroupingType;
  return grouping != all && grouping != direct && grouping != custom;
}

/// A key has two tasks, and goes to the one that this sender has used less.
inline Lane& balance(Route& route, std::uint32_t first, std::uint64_t hash) {
  const std::size_t tasks = route.lanes.size();
  const std::size_t second = (first + 1 + static_cast<std::uint32_t>(hash) % (tasks - 1)) % tasks;
  const std::size_t chosen = route.uses[second] < route.uses[first] ? second : first;
  ++route.uses[chosen];
  return *route.lanes[chosen];
}

inline std::uint64_t hash_key(std::span<const std::uint32_t> key, Values tuple) {
  std::uint64_t hash = kit::hash_value(tuple[key.front()]);
  for (const std::uint32_t position : key.subspan(1)) hash = kit::hash_value(tuple[position], hash);
  return hash;
}

/// Sets `picks[row]` to the lane for `tuple(row)`.
template <class TupleAt>
void pick(Route& route, TupleAt tuple, std::span<Lane*> picks) {
  Lane* const* const lanes = route.lanes.data();
  const auto tasks = static_cast<std::uint32_t>(route.lanes.size());
  const std::span<const std::uint32_t> key = route.key;
  if (tasks == 1) {
    std::ranges::fill(picks, *lanes);
  } else if (key.empty()) {
    for (Lane*& lane : picks) lane = &route.dealer.deal(route.lanes);
  } else if (route.grouping == topology::GroupingType::fields) {
    for (std::size_t row = 0; row < picks.size(); ++row) {
      picks[row] = lanes[owner_of(key_group_of(hash_key(key, tuple(row))), tasks)];
    }
  } else {
    for (std::size_t row = 0; row < picks.size(); ++row) {
      const std::uint64_t hash = hash_key(key, tuple(row));
      picks[row] = &balance(route, owner_of(key_group_of(hash), tasks), hash);
    }
  }
}

inline Lane& pick(Route& route, Values tuple) {
  Lane* lane = nullptr;
  pick(route, [tuple](std::size_t /*row*/) { return tuple; }, {&lane, 1});
  return *lane;
}

}  // namespace gale::routing
