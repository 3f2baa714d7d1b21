// Where a topology's files are under --data-dir.
#pragma once

#include <string>

#include "os/files.hpp"

namespace gale::storage {

class TopologyDirectory {
 public:
  TopologyDirectory(const os::Path& data_directory, const std::string& name) : root_(data_directory / name) {}

  [[nodiscard]] const os::Path& root() const { return root_; }
  /// Locked while the topology runs.
  [[nodiscard]] os::Path lock() const { return root_ / "lock"; }
  /// The coordination store of `gale run`.
  [[nodiscard]] os::Path records() const { return root_ / "records"; }
  [[nodiscard]] os::Path dead_letters() const { return root_ / "dead-letters"; }
  /// Assignments, crash notes and plugins' scratch files. Removed after the run.
  [[nodiscard]] os::Path work() const { return root_ / "work"; }

 private:
  os::Path root_;
};

}  // namespace gale::storage
