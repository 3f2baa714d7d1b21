// What a test tells the simulation's spouts and bolts to do.
#pragma once

#include <functional>

#include "base/clock.hpp"

namespace gale::sim {

/// Who sends a failed record again.
enum class Resend : std::uint8_t { engine, in_fail, in_next };

/// Like a broker's reader: after a restart, it sends again what was not acked.
struct SpoutScript {
  std::uint32_t records = 100;  ///< For each task.
  Resend resend = Resend::in_fail;
  std::size_t payload = 0;         ///< Bytes.
  std::uint32_t payload_from = 0;  ///< Earlier records have none.
  /// Bounds a tree: a tuple shares what is left of its budget among its children, which ends cycles.
  std::uint32_t budget = 1U << 30U;
  std::uint32_t burst = 1;  ///< Records in one call of `next`.
  bool as_rows = false;     ///< They go in one emit.
  Duration gap{0};          ///< Between calls of `next`.
  Duration open_for{0};     ///< Its input does not end before this much of the run has passed.
};

/// One input of a bolt.
struct Visit {
  std::uint32_t rank = 0;    ///< Of the task.
  std::uint64_t record = 0;  ///< The spout task's id, times 2^32, plus the record's number.

  [[nodiscard]] std::uint32_t number() const { return static_cast<std::uint32_t>(record); }
};

struct BoltScript {
  std::uint32_t fan_out = 1;  ///< Children of an input, on each stream that has subscribers.
  bool as_rows = false;       ///< They go in one emit.
  /// If not 0, it holds up to this many inputs, and anchors their children to all of them, twice.
  std::uint32_t join = 0;
  Duration join_for = 5ms;  ///< After that, or on `flush`, it goes on with fewer.
  /// Comes after an input's children are out, or before it joins. It may throw, or spend time.
  std::function<void(const Visit&)> on_input;
  /// The inputs that it holds and never settles.
  std::function<bool(const Visit&)> forgets;
  bool emits_on_finish = false;  ///< Once.
};

}  // namespace gale::sim
