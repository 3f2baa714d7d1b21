// One spout task's tuples that await a verdict, in slots that their roots name.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "base/clock.hpp"
#include "executor/replay_copies.hpp"
#include "wire/root.hpp"

namespace gale::executor {

/// One emit of a spout, through all its attempts.
struct Tree {
  wire::Root root = 0;  ///< 0 unless it is in flight.
  std::uint64_t id = 0;
  std::uint64_t serial = 0;  ///< Rises with each new emit.
  Time sent_at;
  std::uint32_t generation = 0;  ///< The slot's.
  std::uint32_t failures = 0;
  std::uint32_t stream = 0;
  std::uint32_t direct_task = 0;
  [[no_unique_address]] ReplayCopies::Handle copy;
  bool has_id = false;
};

class PendingTrees {
 public:
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::uint32_t slots() const { return static_cast<std::uint32_t>(trees_.size()); }
  [[nodiscard]] ReplayCopies& copies() { return copies_; }
  [[nodiscard]] std::size_t bytes() const { return copies_.bytes(); }

  /// Slots are taken in rising order, round and round, so that here and in the acker memory is
  /// walked in order. Those still in use are passed over: a slow tree blocks no other.
  std::uint32_t take_slot() {
    if (count_++ == trees_.size()) [[unlikely]] {
      word_ = free_.size();
      free_.push_back(~std::uint64_t{0});
      trees_.resize(free_.size() * 64);
    }
    while (free_[word_] == 0) word_ = word_ + 1 < free_.size() ? word_ + 1 : 0;
    const auto slot = static_cast<std::uint32_t>((word_ * 64) + std::countr_zero(free_[word_]));
    free_[word_] &= free_[word_] - 1;
    return slot;
  }
  /// Gives a slot to a tree that had none.
  std::uint32_t adopt(Tree tree) {
    const std::uint32_t slot = take_slot();
    tree.generation = trees_[slot].generation;
    trees_[slot] = tree;
    return slot;
  }
  /// Raises the generation, to that of the last tree if it is near, so that the roots of neighbours ascend.
  void renew(Tree& tree) {
    if (last_generation_ - tree.generation - 1 >= 1024) last_generation_ = tree.generation + 1;
    tree.generation = last_generation_ = std::max(last_generation_, 1U);
  }
  void release(std::uint32_t slot) {
    copies_.drop(std::exchange(trees_[slot].copy, {}));
    trees_[slot].root = 0;
    free_[slot / 64] |= std::uint64_t{1} << (slot % 64);
    --count_;
  }

  /// Valid until the next `take_slot`.
  Tree& operator[](std::uint32_t slot) { return trees_[slot]; }
  /// Whether it holds of a tree that has a slot.
  template <class Holds>
  [[nodiscard]] bool any(Holds holds) const {
    for (std::size_t word = 0; word < free_.size(); ++word) {
      for (std::uint64_t used = ~free_[word]; used != 0; used &= used - 1) {
        if (holds(trees_[(word * 64) + std::countr_zero(used)])) return true;
      }
    }
    return false;
  }

  /// Null unless this very attempt is in flight.
  Tree* find(wire::Root root) {
    const std::uint32_t slot = wire::slot_of(root);
    return slot < trees_.size() && trees_[slot].root == root ? &trees_[slot] : nullptr;
  }

 private:
  std::vector<Tree> trees_;
  std::vector<std::uint64_t> free_;  ///< A bit for each slot.
  std::size_t word_ = 0;
  std::size_t count_ = 0;
  std::uint32_t last_generation_ = 0;
  ReplayCopies copies_;
};

}  // namespace gale::executor
