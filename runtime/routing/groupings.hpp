// The groupings that send each tuple to exactly one task. Inline, for the emit path.
#pragma once

#include <gale/kit/key_hash.hpp>

#include "routing/key_group.hpp"
#include "routing/route.hpp"

namespace gale::routing {

constexpr bool picks_one(topology::GroupingType grouping) {
  using enum topology::GroupingType;
  return grouping != all && grouping != direct && grouping != custom;
}

/// Deals in turn, passing over receivers that are behind unless all are.
inline Lane& deal(Route& route) {
  for (std::size_t passed = 0;; ++passed) {
    Lane& lane = *route.lanes[route.turn];
    if (++route.turn == route.lanes.size()) route.turn = 0;
    if (!lane.channel->is_behind() || passed == route.lanes.size()) return lane;
  }
}

/// A key has two tasks, and goes to the one that this sender has used less.
inline Lane& balance(Route& route, std::uint32_t first, std::uint64_t hash) {
  const std::size_t tasks = route.lanes.size();
  const std::size_t second = (first + 1 + static_cast<std::uint32_t>(hash) % (tasks - 1)) % tasks;
  const std::size_t chosen = route.uses[second] < route.uses[first] ? second : first;
  ++route.uses[chosen];
  return *route.lanes[chosen];
}

inline Lane& pick(Route& route, Values tuple) {
  if (route.lanes.size() == 1) return *route.lanes.front();
  if (route.key.empty()) return deal(route);
  std::uint64_t hash = 0;
  for (const std::uint32_t position : route.key) hash = kit::hash_value(tuple[position], hash);
  const std::uint32_t owner = owner_of(key_group_of(hash), static_cast<std::uint32_t>(route.lanes.size()));
  return route.grouping == topology::GroupingType::fields ? *route.lanes[owner] : balance(route, owner, hash);
}

}  // namespace gale::routing
