// The unit of the data path: the rows that one executor has for one task, in the order emitted.
//
//   Header | BatchHead | one msgpack array of all the rows' values | Run... | root sets
//
// A *plain* batch, for a bolt on its sender's thread, has the value views themselves in place of the array.
// What they view lies in the frame's annex.
#pragma once

#include <cstdint>
#include <gale/value.hpp>
#include <vector>

#include "wire/codec.hpp"
#include "wire/frame.hpp"
#include "wire/root.hpp"

namespace gale::wire {

struct BatchHead {
  std::uint64_t seed = 0;
  std::uint32_t task = 0;  ///< The receiver, or 0 for every task.
  std::uint32_t value_bytes = 0;
  std::uint32_t runs = 0;
  std::uint32_t set_words = 0;
  std::uint64_t annex_bytes = 0;
};

inline constexpr std::size_t batch_heads_size = sizeof(Header) + sizeof(BatchHead);
static_assert(batch_heads_size % alignof(Value) == 0);

/// The subscription and the task that a row came from.
struct Origin {
  std::uint16_t edge = 0;
  std::uint16_t task = 0;

  bool operator==(const Origin&) const = default;
};

/// Consecutive rows with one origin and one Descent.
struct Run {
  /// A root; or 0 for none; or 1 plus the place of a set, which is its size and then its roots.
  std::uint64_t lineage = 0;
  std::uint32_t rows : 31 = 0;
  std::uint32_t ascends : 1 = 0;
  Origin origin;
};

inline constexpr std::uint32_t most_run_rows = (1U << 31U) - 1;

/// It is valid while the sets stay where they are.
inline Descent descent_of(const Run& run, const std::vector<Root>& sets) {
  if (task_of(run.lineage) != 0 || run.lineage == 0) [[likely]]
    return {run.lineage, run.ascends != 0};
  return {0, false, Roots(sets).subspan(run.lineage, sets[run.lineage - 1])};
}

/// What a batch frame counts for in credit: the part that grows with its rows.
inline std::size_t weight_of(std::string_view frame) {
  Reader reader(frame.substr(sizeof(Header)));
  return frame.size() - batch_heads_size + reader.get<BatchHead>().annex_bytes;
}

/// A received batch. It views the frame, and reuses its memory from one to the next.
class Batch {
 public:
  /// Throws an Error if the frame is damaged.
  void read(const Frame& frame);

  [[nodiscard]] const BatchHead& head() const { return head_; }
  [[nodiscard]] Values values() const { return values_; }
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  [[nodiscard]] Descent descent(const Run& run) const { return descent_of(run, sets_); }

 private:
  BatchHead head_;
  Decoder decoder_;
  Values values_;
  std::vector<Run> runs_;
  std::vector<Root> sets_;
};

}  // namespace gale::wire
