// Tuple ids that say where a record came from, so that nothing is stored per tuple. One thread.
//
// An id is a slot and a line number. A slot stands for a stretch of a file that is read without a jump,
// and is used again once that is closed and committed.
#pragma once

#include <cstdint>
#include <deque>
#include <gale/data.hpp>
#include <gale/output.hpp>
#include <vector>

namespace gale::file {

class Places {
 public:
  using Slot = std::uint64_t;

  struct Stretch {
    Data name;
    /// After a jump, lines are counted from one whose offset is known and whose number is not.
    std::uint64_t offset = 0;
    std::uint64_t line = 0;
    char terminator = '\n';
  };

  Slot open(Stretch stretch);
  void close(Slot slot) { closed_.push_back(slot); }
  static Id id_of(Slot slot, std::uint64_t line) { return (slot << slot_shift) | (line & line_mask); }

  /// A position is taken, and later committed.
  void position_taken() { taken_ = closed_.size(); }
  void committed() { free_ = taken_; }

  /// After a jump this reads the stretch again, to find the offset.
  [[nodiscard]] Data source(Id id);

 private:
  static constexpr unsigned slot_shift = 44;
  static constexpr Id line_mask = (Id{1} << slot_shift) - 1;

  std::uint64_t offset_of(Id id);

  std::vector<Stretch> stretches_;
  std::deque<Slot> closed_;
  // Counts of the oldest in `closed_`.
  std::size_t taken_ = 0;
  std::size_t free_ = 0;
  // The last answer of `offset_of`, from which the next can go on.
  Id found_id_ = 0;
  std::uint64_t found_offset_ = 0;
};

}  // namespace gale::file
