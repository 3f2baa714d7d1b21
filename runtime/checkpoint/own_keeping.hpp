// A process's storage in the places that its assignment names.
#pragma once

#include "checkpoint/archive.hpp"
#include "control/assignment.hpp"
#include "storage/places.hpp"

namespace gale::checkpoint {

/// Whatever its jobs use must outlive it.
class OwnKeeping {
 public:
  explicit OwnKeeping(const control::Assignment& assignment)
      : blobs_(storage::open(assignment.checkpoints)),
        letters_(storage::open_letters(assignment.dead_letters, assignment.run_id)) {}

  [[nodiscard]] Keeping get() { return {archive_, letters_, background_}; }
  /// Waits for the running job. No other follows.
  void stop() { background_.stop(); }

 private:
  std::unique_ptr<storage::Blobs> blobs_;
  Archive archive_{*blobs_};
  storage::DeadLetterFolder letters_;
  os::BackgroundThread background_;
};

}  // namespace gale::checkpoint
