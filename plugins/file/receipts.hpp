// The last publish of each task of a run: a file with a slot for each. Any number of processes may use it.
// A slot is written by the task that publishes for it, or by one that has been replaced and does not know.
#pragma once

#include <cstdint>
#include <gale/task.hpp>
#include <set>
#include <string>
#include <vector>

#include "descriptor.hpp"

namespace gale::file {

/// It never straddles a disk's sector, so it is written whole or not at all.
struct Receipt {
  std::uint64_t component = 0;  ///< A digest of its id and the run's.
  std::uint64_t rank = 0;
  std::uint64_t epoch = 0;
  std::uint64_t size = 0;       ///< Of all the bytes of this publish.
  std::uint64_t published = 0;  ///< Those that are known to be.
  // Where the others are being written, if that is a regular file.
  std::uint64_t inode = 0;
  std::uint64_t offset = 0;
  std::uint64_t slot = 0;

  [[nodiscard]] bool is_complete() const { return published == size; }
  [[nodiscard]] bool covers(std::uint64_t wanted) const {
    return epoch > wanted || (epoch == wanted && is_complete());
  }
};

class Receipts {
 public:
  /// `components` are the digests of all that the topology has.
  Receipts(const std::string& path, std::set<std::uint64_t> components);

  /// The saved one if it has the epoch or a later one; else a new one, not saved yet.
  [[nodiscard]] Receipt find(std::uint64_t component, std::uint32_t rank, std::uint64_t epoch,
                             std::uint64_t size) const;
  /// The publishes to this file that are begun and not all written, and that some task will complete.
  [[nodiscard]] std::vector<Receipt> interrupted(const Status& file) const;

  /// Unless its slot has come further.
  void save(const Receipt& receipt) const;
  [[nodiscard]] const Descriptor& descriptor() const { return file_; }

 private:
  [[nodiscard]] std::vector<Receipt> all() const;
  void write(const Receipt& receipt) const;

  Descriptor file_;
  std::set<std::uint64_t> components_;
};

}  // namespace gale::file
