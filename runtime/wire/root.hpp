// The ids that tracking rests on: roots, which name a tree, and edges, which name a tuple in it.
#pragma once

#include <cstdint>
#include <span>

namespace gale::wire {

/// From the top: the spout task (14 bits), "last attempt" (1), a generation (32), and its slot (17).
/// Task ids start at 1, so a root is never 0.
using Root = std::uint64_t;

inline constexpr std::uint32_t max_slots = 1U << 17U;

constexpr Root make_root(std::uint32_t task, std::uint32_t slot, std::uint32_t generation,
                         bool last_attempt) {
  return Root{task} << 50U | (last_attempt ? Root{1} << 49U : 0) | Root{generation} << 17U | slot;
}
constexpr std::uint32_t task_of(Root root) { return static_cast<std::uint32_t>(root >> 50U); }
constexpr bool is_last_attempt(Root root) { return (root >> 49U & 1U) != 0; }
constexpr std::uint32_t slot_of(Root root) { return static_cast<std::uint32_t>(root % max_slots); }
constexpr std::uint32_t generation_of(Root root) { return static_cast<std::uint32_t>(root >> 17U); }

// Under exactly-once nothing is acked, and a root only says where a tuple came of. From the top: the task
// (14 bits) and its partition (20), which are the *origin*, and the last 30 bits of the emit's number.
inline constexpr std::uint32_t max_partitions = 1U << 20U;
inline constexpr std::uint64_t max_numbers = 1U << 30U;
inline constexpr std::uint64_t no_number = max_numbers - 1;
inline constexpr std::uint64_t unknown_origin = 0;  ///< That of the root 0.

constexpr std::uint64_t origin_of(std::uint32_t task, std::uint32_t partition) {
  return (std::uint64_t{task} * max_partitions) + partition;
}
constexpr Root numbered_root(std::uint64_t origin, std::uint64_t number) {
  return (origin * max_numbers) + (number % max_numbers);
}
constexpr std::uint64_t origin_of(Root root) { return root / max_numbers; }
/// `next` is the number of the next emit.
constexpr std::uint64_t number_of(Root root, std::uint64_t next) {
  return next - ((next - root) % max_numbers);
}

/// The roots that a tuple descends from: distinct, and none if it is not tracked.
using Roots = std::span<const Root>;

/// The roots of some consecutive rows: the same for all or, if it ascends, one that is higher for each.
/// A spout's tuples have such roots, and keep them through bolts that emit one tuple for each.
struct Descent {
  Root root = 0;  ///< The first row's, if it has exactly one.
  bool ascends = false;
  Roots several;

  static Descent of(Roots roots) {
    return roots.size() == 1 ? Descent{roots.front()} : Descent{0, false, roots};
  }
  [[nodiscard]] Descent from_row(std::uint32_t row) const {
    return {root + (ascends ? row : 0), ascends, several};
  }
  /// The first row's, valid while this is.
  [[nodiscard]] Roots roots() const { return root != 0 ? Roots(&root, 1) : several; }
};

/// Whether `next` continues so many rows that ascend from `first`. They then differ only in their last 17
/// bits.
constexpr bool ascends_to(Root first, std::uint32_t rows, Root next) {
  return next == first + rows && next % max_slots != 0 && task_of(first) != 0;
}

/// A bijection whose outputs look random (the finaliser of SplitMix64).
constexpr std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111eb;
  return bits ^ bits >> 31U;
}

/// Where the edge ids of a batch's rows come from, as received by `task`.
constexpr std::uint64_t edge_source(std::uint64_t seed, std::uint32_t task) {
  return seed ^ std::uint64_t{task} << 32U;
}
constexpr std::uint64_t boundary_of(std::uint64_t source, std::uint32_t row) { return mix(source ^ row); }

/// The XOR of the edge ids of the rows [first, last) of a batch, as received by `task`.
///
/// A row's id is the XOR of a mixed value for each of its two boundaries. So ids take no bytes, are
/// never 0, and cancel within a range, which costs the same however many rows it has.
constexpr std::uint64_t edges_of(std::uint64_t seed, std::uint32_t task, std::uint32_t first,
                                 std::uint32_t last) {
  return boundary_of(edge_source(seed, task), first) ^ boundary_of(edge_source(seed, task), last);
}

/// Seeds for batches, and other ids that must only differ.
class IdSource {
 public:
  explicit IdSource(std::uint64_t seed) : state_(seed) {}
  std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15); }

 private:
  std::uint64_t state_;
};

}  // namespace gale::wire
