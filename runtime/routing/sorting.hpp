// Many rows at once into the batches of one route's lanes.
#pragma once

#include <span>

#include "routing/route.hpp"

namespace gale::routing {

/// Consecutive rows with the same roots. It begins where the one before it ends.
struct Stretch {
  std::uint32_t end = 0;
  wire::Roots roots;
};

/// The `each_run` of BatchWriter::add for all of them.
inline auto runs_of(std::uint32_t first, std::span<const Stretch> stretches) {
  return [first, stretches](auto note) {
    std::uint32_t start = first;
    for (const Stretch& stretch : stretches) note(stretch.roots, stretch.end - std::exchange(start, stretch.end));
  };
}

/// Rows that are within the limits on a tuple, for a route that gives each to one task.
struct Rows {
  wire::Origin origin;
  const Value* values = nullptr;  ///< From row 0.
  std::uint32_t width = 0;
  std::uint32_t first = 0;
  std::span<const Stretch> stretches;
  std::size_t bound = 0;  ///< At least the sum of their `packed_bound`.
};

void sort_rows(Outbox& outbox, Route& route, const Rows& rows);

}  // namespace gale::routing
