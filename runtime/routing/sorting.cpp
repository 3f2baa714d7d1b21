#include "routing/sorting.hpp"

#include <array>
#include <bit>
#include <gale/detail/instructions.hpp>

#include "routing/groupings.hpp"

namespace gale::routing {
namespace {

constexpr std::uint32_t group_size = 64;

void add_all(Outbox& outbox, Route& route, const Rows& rows) {
  Lane& lane = *route.lanes.front();
  const std::uint32_t count = rows_in(rows.stretches);
  const Values values(rows.values + (std::size_t{rows.stretches.front().first} * rows.width),
                      std::size_t{count} * rows.width);
  outbox.add(lane, {route.edge, rows.source_task}, {count, rows.width, rows.bound}, runs_of(rows.stretches),
             [values](auto put) { put(values); });
  route.note_use(lane);
}

/// From 1 to 64.
constexpr std::uint64_t first_bits(std::size_t count) { return ~std::uint64_t{0} >> (group_size - count); }

/// Calls `visit` with the place of each bit.
template <class Visit>
void for_each_bit(std::uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<std::uint32_t>(std::countr_zero(bits)));
}

/// Sets each lane's `picked`, and moves those that have any to the front. Returns how many they are.
std::size_t mark_picks(const Route& route, std::span<Lane*> picks) {
  std::size_t distinct = 0;
  if (route.lanes.size() > 2) {
    for (std::size_t row = 0; row < picks.size(); ++row) {
      Lane* lane = picks[distinct] = picks[row];
      distinct += lane->picked == 0 ? 1 : 0;
      lane->picked |= std::uint64_t{1} << row;
    }
    return distinct;
  }
  // With two lanes, each row above would wait for the one before.
  std::uint64_t first = 0;
  for (const Lane* lane : picks | std::views::reverse)
    first = (2 * first) + (lane == route.lanes.front() ? 1 : 0);
  route.lanes.front()->picked = first;
  route.lanes.back()->picked = ~first & first_bits(picks.size());
  for (Lane* lane : route.lanes) {
    if (lane->picked != 0) picks[distinct++] = lane;
  }
  return distinct;
}

// Doing each step for all of a group's rows before the next lets the processor overlap the rows, and a
// lane is opened once for all that it gets. `stretch` moves on to the one with the last row.
template <class Width>
void sort_group(Outbox& outbox, Route& route, const Rows& rows, Width width, std::uint32_t first,
                const Stretch*& stretch) {
  const std::uint32_t count = std::min(rows.stretches.back().end - first, group_size);
  const Value* const values = rows.values + (std::size_t{first} * width);
  const auto tuple = [values, width](std::size_t row) { return Values(values + (row * width), width); };

  std::array<Lane*, group_size> lanes;
  pick(route, tuple, std::span(lanes).first(count));
  const std::size_t distinct = mark_picks(route, std::span(lanes).first(count));

  stretch += stretch->end == first ? 1 : 0;
  const Stretch* const stretches = stretch;
  std::uint64_t starts = 0;  // Of the stretches after the first.
  for (; stretch->end < first + count; ++stretch) starts |= std::uint64_t{1} << (stretch->end - first);

  for (Lane* lane : std::span(lanes).first(distinct)) {
    const std::uint64_t picked = std::exchange(lane->picked, 0);
    // Among many lanes, room for all the rows in each would be a waste.
    std::size_t bound = distinct > 4 ? 0 : rows.bound;
    if (distinct > 4)
      for_each_bit(picked, [&](std::uint32_t row) { bound += wire::packed_bound(tuple(row)); });
    const auto each_run = [&](auto note) {
      for (std::uint64_t left = picked; left != 0;) {
        const std::uint32_t row = std::countr_zero(left);
        const Stretch& next = stretches[std::popcount(starts & first_bits(row + 1))];
        std::uint64_t run = left & first_bits(std::min(next.end - first, count));
        // Roots ascend only among neighbours. Adding the lowest bit clears those.
        if (next.descent.ascends) run &= ~(run + (std::uint64_t{1} << row));
        left ^= run;
        note(next.descent.from_row(first + row - next.first), std::popcount(run));
      }
    };
    outbox.add(*lane, {route.edge, rows.source_task},
               {static_cast<std::uint32_t>(std::popcount(picked)), width, bound}, each_run,
               [&](auto put) { for_each_bit(picked, [&](std::uint32_t row) { put(tuple(row)); }); });
    route.note_use(*lane);
  }
}

void sort_all(Outbox& outbox, Route& route, const Rows& rows) {
  const Stretch* stretch = rows.stretches.data();
  for (std::uint32_t first = rows.stretches.front().first; first < rows.stretches.back().end;
       first += group_size) {
    if (rows.width == 1)
      sort_group(outbox, route, rows, std::integral_constant<std::uint32_t, 1>(), first, stretch);
    else
      sort_group(outbox, route, rows, rows.width, first, stretch);
  }
}

}  // namespace

void sort_rows(Outbox& outbox, std::span<Route> routes, const Rows& rows) {
  gale::detail::with_best_instructions([&](auto /*vector_size*/) {
    for (Route& route : routes)
      route.lanes.size() == 1 ? add_all(outbox, route, rows) : sort_all(outbox, route, rows);
  });
}

}  // namespace gale::routing
