// Tuple ids that say where a record came from, so that nothing is stored per tuple. One thread.
//
// An id is a slot that names the file, and a line number or an offset. A slot is used again once its
// file is closed and all its records are acked.
#pragma once

#include <cstdint>
#include <gale/data.hpp>
#include <gale/output.hpp>
#include <vector>

namespace gale::file {

class Places {
 public:
  using Slot = std::uint64_t;

  Slot open(const Data& name) {
    if (free_.empty()) {
      if (files_.size() >> (64 - slot_shift) != 0) throw Fatal("over a million files have records pending");
      free_.push_back(files_.size());
      files_.emplace_back();
    }
    const Slot slot = free_.back();
    free_.pop_back();
    files_[slot] = {name, 1};
    return slot;
  }
  void close(Slot slot) {
    if (--files_[slot].users == 0) free_.push_back(slot);
  }

  /// Each id must be given to `settle` in the end.
  Id at_line(Slot slot, std::uint64_t line) {
    ++files_[slot].users;
    return (slot << slot_shift) | (line & position_mask);
  }
  Id at_offset(Slot slot, std::uint64_t offset) { return at_line(slot, offset) | offset_flag; }
  void settle(Id id) { close(id >> slot_shift); }

  [[nodiscard]] Data source(Id id) const {
    return Data::map({{"file", files_[id >> slot_shift].name},
                      {(id & offset_flag) != 0 ? "offset" : "line", id & position_mask}});
  }

 private:
  static constexpr unsigned slot_shift = 44;
  static constexpr Id offset_flag = Id{1} << (slot_shift - 1);
  static constexpr Id position_mask = offset_flag - 1;

  struct File {
    Data name;
    std::uint64_t users = 0;  // pending records, and the reader
  };

  std::vector<File> files_;
  std::vector<Slot> free_;
};

}  // namespace gale::file
