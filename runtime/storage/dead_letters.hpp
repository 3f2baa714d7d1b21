// Inputs that could not be processed, kept in a folder of blobs.
#pragma once

#include <cstdint>
#include <functional>
#include <gale/data.hpp>
#include <mutex>
#include <span>
#include <string>
#include <unordered_set>

#include "os/files.hpp"

namespace gale::storage {

struct DeadLetter {
  /// The same whenever a run meets this input again, so that it is stored once.
  std::uint64_t identity = 0;
  std::string component;
  std::uint32_t task = 0;
  std::string reason;
  std::uint32_t attempts = 0;
  Data tuple;   ///< By field name.
  Data input;   ///< {component, stream}; null for a spout's record.
  Data source;  ///< Null if it is not known.
};

class DeadLetterSink {
 public:
  virtual ~DeadLetterSink() = default;
  /// Any thread. Durable on return, or it throws.
  virtual void store(std::span<const DeadLetter> letters) = 0;
};

/// One process's writer. It skips letters that the run had stored before the process started.
class DeadLetterWriter final : public DeadLetterSink {
 public:
  DeadLetterWriter(os::Path folder, std::string run_id)
      : folder_(std::move(folder)), run_id_(std::move(run_id)) {}

  void store(std::span<const DeadLetter> letters) override;

 private:
  os::Path folder_;
  std::string run_id_;
  std::mutex mutex_;
  bool opened_ = false;
  std::unordered_set<std::string> stored_;
};

/// Visits the letters of one run, or of all if `run_id` is empty, oldest first. Each is a map with
/// id, time, component, task, reason, attempts and tuple, and input and source where known.
/// Throws, after visiting all that it could read, if a file is damaged.
void for_each_dead_letter(const os::Path& folder, std::string_view run_id,
                          const std::function<void(Value)>& visit);

}  // namespace gale::storage
