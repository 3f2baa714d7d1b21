// The host's side of one task's states: what it restores, and what it has handed over since the last
// checkpoint. The executor's thread only.
#pragma once

#include <deque>

#include "checkpoint/chain_reader.hpp"
#include "checkpoint/chain_writer.hpp"
#include "os/descriptor.hpp"

namespace gale::checkpoint {

/// What one executor has to make durable for an epoch.
struct Bundle {
  std::vector<Draft> drafts;
  std::vector<os::Descriptor> files_to_sync;
  Contribution contribution;
};

class TaskState {
 public:
  TaskState(const Archive& archive, const ComponentRecord* saved, const Heir& heir);

  /// These throw if the shape has no such state, and the first also after `end_restoring`.
  ChainReader& reader(std::uint32_t state) { return readers_.at(state); }
  ChainWriter& writer(std::uint32_t state) { return writers_.at(state); }
  void end_restoring() { readers_.clear(); }

  void stage(std::string_view output) { staged_.append(output); }
  void sync_later(int fd);

  /// Adds the task's snapshot to the bundle. Returns the output that it staged.
  wire::Frame seal(Stamp stamp, std::uint32_t task, Bundle& bundle);

 private:
  std::deque<ChainReader> readers_;
  std::deque<ChainWriter> writers_;
  wire::Buffer staged_;
  std::vector<os::Descriptor> files_to_sync_;
};

}  // namespace gale::checkpoint
