// A topology whose right result can be worked out without running it. Every tuple is an Item, and what
// a component makes of its inputs depends on neither their order, nor time, nor the task that gets them.
#pragma once

#include <vector>

#include "simulation/simulator/random.hpp"
#include "topology/plan.hpp"
#include "wire/root.hpp"

namespace gale::sim {

struct Item {
  std::int64_t id = 0;
  std::int64_t origin = 0;  ///< The record that its dead letter must name as its source; 0 if none must.

  [[nodiscard]] std::int64_t key() const { return id % 23; }
};

/// The `number`th item that a component makes of `seed`.
inline Item derive(std::uint32_t component, std::int64_t seed, std::int64_t number, std::int64_t origin = 0) {
  const std::uint64_t id = wire::mix(wire::mix(wire::mix(component + 1) + seed) + number);
  return {static_cast<std::int64_t>(id >> 24U), origin};
}

/// Records are numbered from 1, and dealt to a reader's partitions in turn.
inline Item record_item(std::uint32_t spout, std::int64_t record) { return derive(spout, 0, record, record); }

enum class Kind : std::uint8_t {
  reader,  ///< A spout with a position in each of its partitions.
  queue,   ///< A spout with none. Its broker sends again what was not acked.
  relay,   ///< Emits `fan_out` children for each input.
  window,  ///< The same, from a timer.
  tally,   ///< Counts and sums by key and by task, and emits an item for each count that a key reaches.
  sink,    ///< Commits the ids of its inputs.
};

enum class Holding : std::uint8_t {
  nothing,
  then_working,   ///< It holds an input, works on it at once, and settles it later.
  after_working,  ///< The same, but its emits come before the hold.
  to_work_later,
  to_join,  ///< The same, and what it emits is anchored to all that it holds.
};

enum class Telling : std::uint8_t { at_once, at_checkpoints, at_the_end };

struct Role {
  Kind kind = Kind::relay;
  // Spouts:
  std::uint32_t records = 0;
  std::uint32_t partitions = 1;
  Duration gap{0};
  bool handles_fail = false;
  std::uint32_t receipts = 0;  ///< A queue's: the sink that gets all its tuples, and nothing else.
  // Bolts:
  std::uint32_t fan_out = 1;
  Holding holding = Holding::nothing;
  Telling telling = Telling::at_once;
  std::size_t ballast = 0;  ///< Bytes for each of a tally's keys, so that a round of its chain takes a while.
  /// One attempt in this many fails by bad luck; 0 for none.
  std::uint32_t luck = 0;
  /// One item in this many always fails until it is cured, or cannot be read; 0 for none.
  std::uint32_t poison = 0;

  [[nodiscard]] bool is_poison(Item item) const { return poison > 0 && (item.id >> 8) % poison == 0; }
};

struct Workload {
  topology::Plan plan;
  std::vector<Role> roles;  ///< In step with the plan's components, which are in the order of the flow.

  [[nodiscard]] bool is_exact() const { return plan.guarantee == topology::Guarantee::exactly_once; }
};

/// Under at-least-once it has only readers, relays and sinks.
Workload random_workload(Random& random, topology::Guarantee guarantee);

/// Draws new numbers of executors and workers, and of tasks unless they are given. A bolt with an `all`
/// grouping keeps its tasks, since its result depends on them.
void rescale(topology::Plan& plan, Random& random, std::uint32_t tasks = 0);

}  // namespace gale::sim
