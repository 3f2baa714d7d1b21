// `fields` routes by key group, a fixed part of the key's hash. Each task has a range of groups, so
// a change in the number of tasks moves whole groups.
#pragma once

#include <cstdint>

#include "topology/plan.hpp"

namespace gale::routing {

inline constexpr std::uint32_t key_group_bits = 16;
static_assert(topology::max_tasks <= 1U << key_group_bits);

constexpr std::uint32_t key_group_of(std::uint64_t hash) {
  return static_cast<std::uint32_t>(hash >> (64 - key_group_bits));
}

/// The rank of the task that has the group.
constexpr std::uint32_t owner_of(std::uint32_t key_group, std::uint32_t tasks) {
  return key_group * tasks >> key_group_bits;
}

}  // namespace gale::routing
