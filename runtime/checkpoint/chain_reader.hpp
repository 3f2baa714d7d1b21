// Gives one task the saved entries of one state that are its own now, however many tasks there were.
// Recovery, resuming and rescaling all read through this.
#pragma once

#include <gale/abi_checkpoint.h>

#include "checkpoint/archive.hpp"
#include "wire/codec.hpp"

namespace gale::checkpoint {

/// A task's place in the topology that runs now.
struct Heir {
  const topology::ComponentPlan& component;
  std::vector<std::uint32_t> partition;
  std::uint32_t rank;

  /// Whether what an old task kept for itself comes to this one.
  [[nodiscard]] bool succeeds(std::size_t old_rank) const { return old_rank % component.tasks == rank; }
  [[nodiscard]] std::uint32_t key_width(const topology::StatePlan& state) const {
    const auto fields = static_cast<std::uint32_t>(state.is_by_key() ? component.key.size() : 0);
    return state.kind == topology::StateKind::keyed ? fields : fields + 1;
  }
};

class ChainReader {
 public:
  /// `saved` is null if the checkpoint has nothing of the component.
  ChainReader(const Archive& archive, const ComponentRecord* saved, const Heir& heir,
              const topology::StatePlan& state);

  /// The entry is valid until the next call. False after the last.
  bool next(gale_entry& entry);

  /// The task's own chain, if it can go on with it: nothing about the state or its sharing has changed.
  [[nodiscard]] const std::optional<Chain>& own_chain() const { return own_chain_; }

 private:
  [[nodiscard]] bool is_own(Values key) const;

  const Archive& archive_;
  std::uint32_t key_width_;
  std::uint32_t version_ = 0;
  std::optional<Chain> own_chain_;
  // Set if keys have to be sorted out:
  std::optional<std::vector<std::uint32_t>> partition_;
  std::uint32_t rank_;
  std::uint32_t tasks_;

  std::vector<Part> parts_;
  std::size_t parts_read_ = 0;
  std::string content_;
  wire::Decoder decoder_;
  Values rest_;
};

}  // namespace gale::checkpoint
