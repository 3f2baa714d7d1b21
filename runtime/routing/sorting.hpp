// Many rows at once into the batches of their routes' lanes.
#pragma once

#include <span>

#include "routing/route.hpp"

namespace gale::routing {

struct Stretch {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  wire::Descent descent;
};

/// Of which there is at least one, and each begins where the one before it ends.
using Stretches = std::span<const Stretch>;

inline std::uint32_t rows_in(Stretches stretches) { return stretches.back().end - stretches.front().first; }

/// The `each_run` of BatchWriter::add for all of them.
inline auto runs_of(Stretches stretches) {
  return [stretches](auto note) {
    for (const Stretch& stretch : stretches) note(stretch.descent, stretch.end - stretch.first);
  };
}

/// Rows that are within the limits on a tuple, for routes that take each to one lane.
struct Rows {
  std::uint16_t source_task = 0;
  const Value* values = nullptr;  ///< From row 0.
  std::uint32_t width = 0;
  Stretches stretches;
  std::size_t bound = 0;  ///< At least the sum of their `packed_bound`.
};

void sort_rows(Outbox& outbox, std::span<Route> routes, const Rows& rows);

}  // namespace gale::routing
