// Where a topology's files are under --data-dir.
#pragma once

#include <string>

#include "os/files.hpp"

namespace gale::storage {

class TopologyDirectory {
 public:
  /// `checkpoint_folder` is as in the plan.
  TopologyDirectory(const os::Path& data_directory, const std::string& name,
                    const os::Path& checkpoint_folder = {})
      : root_(data_directory / name),
        checkpoint_root_(checkpoint_folder.empty() ? root_ : checkpoint_folder / name) {}

  [[nodiscard]] const os::Path& root() const { return root_; }
  /// Locked while the topology runs.
  [[nodiscard]] os::Path lock() const { return root_ / "lock"; }
  /// The coordination store of `gale run`.
  [[nodiscard]] os::Path records() const { return root_ / "records"; }
  [[nodiscard]] os::Path dead_letters() const { return root_ / "dead-letters"; }
  /// A folder for each run, by its id.
  [[nodiscard]] os::Path checkpoints() const { return checkpoint_root_ / "checkpoints"; }
  /// Plugins' files that last through resumes.
  [[nodiscard]] os::Path run_folder() const { return root_ / "run"; }
  /// The topology that ran last, for replaying dead letters.
  [[nodiscard]] os::Path topology() const { return root_ / "topology"; }
  /// Locked while dead letters are replayed or purged.
  [[nodiscard]] os::Path letters_lock() const { return root_ / "dead-letters.lock"; }
  /// Assignments, crash notes and plugins' scratch files. Removed after the run.
  [[nodiscard]] os::Path work() const { return root_ / "work"; }

 private:
  os::Path root_;
  os::Path checkpoint_root_;
};

}  // namespace gale::storage
