// A topology's checkpoint files. Any thread. What is missing, damaged, another file than the one
// that was written, or of a newer format, is an Error that names it.
#pragma once

#include <memory>
#include <mutex>

#include "checkpoint/manifest.hpp"
#include "control/checkpoint.hpp"
#include "os/background.hpp"
#include "storage/blobs.hpp"
#include "storage/dead_letters.hpp"
#include "wire/buffer.hpp"

namespace gale::checkpoint {

/// When a file was made. Each incarnation's epochs rise.
struct Stamp {
  std::uint32_t incarnation = 0;
  std::uint64_t epoch = 0;

  auto operator<=>(const Stamp&) const = default;
};

/// A part that is still to be written.
struct Draft {
  Part part;
  wire::Frame content;

  /// `label` tells it from the others of that stamp, and ends in its kind: "7.0.state".
  static Draft of(Stamp stamp, std::string_view label, wire::Buffer content, std::uint64_t entries = 0);
  static Draft of(Stamp stamp, std::string_view label, std::string_view content);
};

class Archive {
 public:
  explicit Archive(storage::Blobs& blobs) : blobs_(blobs) {}

  /// Durable on return.
  void write(const Draft& draft);
  [[nodiscard]] std::string read(const Part& part) const;

  /// Returns what to commit, for the caller to complete with its flags.
  control::Checkpoint write_manifest(Stamp stamp, const Manifest& manifest,
                                     std::string_view label = "manifest");
  /// An empty one if nothing was committed.
  std::shared_ptr<const Manifest> manifest(const control::Checkpoint& checkpoint);

  /// Removes the files that were made no later than the checkpoint and are not part of it. No later
  /// checkpoint can need one of those, so a process that is out of date does no harm.
  void sweep(const control::Checkpoint& checkpoint);

  /// Makes the changes to the dead letters that committed with it.
  void publish_letters(const control::Checkpoint& checkpoint, storage::DeadLetterStore& letters);

 private:
  storage::Blobs& blobs_;
  std::mutex mutex_;
  std::string cached_name_;
  std::shared_ptr<const Manifest> cached_ = std::make_shared<Manifest>();
};

/// Where one process keeps things. It all outlives the background's jobs.
struct Keeping {
  Archive& archive;
  storage::DeadLetterStore& letters;
  os::Background& background;
};

}  // namespace gale::checkpoint
