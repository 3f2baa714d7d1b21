// Adds one task's changes of one state to its chain, and keeps the chain short.
//
// A part is one msgpack array. For each entry it has the key's fields, the value, and the time of
// writing, which is nil if the entry was removed.
//
// Nothing is ever merged. Once a chain holds too much that is out of date, a *round* begins: with
// each checkpoint the task also writes some entries that have not changed, until it has been through
// them all. The parts from before the round are then no longer needed.
#pragma once

#include <gale/abi_checkpoint.h>

#include "checkpoint/archive.hpp"

namespace gale::checkpoint {

class ChainWriter {
 public:
  /// Goes on from `chain`. With none, the first snapshot is of all the entries.
  ChainWriter(std::uint32_t key_width, std::optional<Chain> chain);

  // See gale_state_host.
  std::uint64_t quota(std::uint64_t entries, std::uint64_t changed);
  void lap();
  /// Throws if the entry could not be read back.
  void put(const gale_entry& entry);

  /// Adds what was put to the chain, and to `drafts`.
  const Chain& seal(Stamp stamp, std::string_view label, std::vector<Draft>& drafts);

 private:
  struct OpenPart {
    wire::Buffer content;
    std::uint32_t entries = 0;
  };

  std::uint32_t key_width_;
  bool is_new_;
  Chain chain_;
  std::optional<std::size_t> round_start_;  ///< How many parts there were before it.
  bool lapped_ = true;
  std::uint64_t bytes_after_lap_ = 0;
  std::vector<OpenPart> open_;
};

}  // namespace gale::checkpoint
