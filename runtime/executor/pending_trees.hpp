// One spout task's tuples that await a verdict, in slots that their roots name.
#pragma once

#include <cstdint>
#include <vector>

#include "base/clock.hpp"
#include "wire/codec.hpp"
#include "wire/root.hpp"

namespace gale::executor {

/// One emit of a spout, through all its attempts.
struct Tree {
  wire::Root root = 0;  ///< 0 unless it is in flight.
  std::uint64_t id = 0;
  std::uint64_t serial = 0;  ///< Rises with each new emit.
  Time sent_at;
  std::uint32_t generation = 0;
  std::uint32_t failures = 0;
  std::uint32_t stream = 0;
  std::uint32_t direct_task = 0;
  bool has_id = false;
  wire::Buffer copy;  ///< A msgpack array, if it may have to be sent from here.
};

class PendingTrees {
 public:
  [[nodiscard]] std::size_t count() const { return trees_.size() - free_.size(); }
  [[nodiscard]] std::uint32_t slots() const { return static_cast<std::uint32_t>(trees_.size()); }
  /// The size of the copies.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Slots are reused newest first, so that few are in use and a slow tree blocks no other.
  std::uint32_t take_slot() {
    if (free_.empty()) {
      trees_.emplace_back();
      return slots() - 1;
    }
    const std::uint32_t slot = free_.back();
    free_.pop_back();
    return slot;
  }
  /// Gives a slot to a tree that had none.
  std::uint32_t adopt(Tree tree) {
    const std::uint32_t slot = take_slot();
    tree.generation = trees_[slot].generation;
    bytes_ += tree.copy.size();
    trees_[slot] = std::move(tree);
    return slot;
  }
  void keep_copy(Tree& tree, Values tuple) {
    wire::append_list(tree.copy, tuple);
    bytes_ += tree.copy.size();
  }
  void release(std::uint32_t slot) {
    Tree& tree = trees_[slot];
    bytes_ -= tree.copy.size();
    tree.copy.clear(1024);
    tree.root = 0;
    free_.push_back(slot);
  }

  /// Valid until the next `take_slot`.
  Tree& operator[](std::uint32_t slot) { return trees_[slot]; }
  /// Null unless this very attempt is in flight.
  Tree* find(wire::Root root) {
    const std::uint32_t slot = wire::slot_of(root);
    return slot < trees_.size() && trees_[slot].root == root ? &trees_[slot] : nullptr;
  }

 private:
  std::vector<Tree> trees_;
  std::vector<std::uint32_t> free_;
  std::size_t bytes_ = 0;
};

}  // namespace gale::executor
