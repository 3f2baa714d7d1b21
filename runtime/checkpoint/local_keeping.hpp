// A process's storage in the folders that its assignment names.
#pragma once

#include "checkpoint/archive.hpp"
#include "control/assignment.hpp"
#include "storage/dead_letter_folder.hpp"

namespace gale::checkpoint {

/// Whatever its jobs use must outlive it.
class LocalKeeping {
 public:
  explicit LocalKeeping(const control::Assignment& assignment)
      : blobs_(assignment.checkpoints), letters_(assignment.dead_letters, assignment.run_id) {}

  [[nodiscard]] Keeping get() { return {archive_, letters_, background_}; }
  /// Waits for the running job. No other follows.
  void stop() { background_.stop(); }

 private:
  storage::BlobFolder blobs_;
  Archive archive_{blobs_};
  storage::DeadLetterFolder letters_;
  os::BackgroundThread background_;
};

}  // namespace gale::checkpoint
