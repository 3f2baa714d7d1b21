// What a checkpoint consists of. The manifest names every file of it, with its checksum.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topology/plan.hpp"

namespace gale::checkpoint {

/// One file, named INCARNATION.EPOCH.….KIND. Later checkpoints share those that have not changed.
struct Part {
  std::string name;
  std::uint64_t checksum = 0;
  std::uint64_t bytes = 0;
  std::uint64_t entries = 0;  ///< For a state's.

  bool operator==(const Part&) const = default;
};

/// One task's share of one state, oldest first: each part overrides those before it.
using Chain = std::vector<Part>;

struct TaskRecord {
  std::vector<Chain> states;   ///< In step with its component's.
  std::optional<Part> output;  ///< What it staged in this epoch.

  bool operator==(const TaskRecord&) const = default;
};

struct TimeRecord {
  Millis watermark = before_all_time;
  Millis farthest = before_all_time;  ///< Where the watermark goes when all inputs are idle.

  bool operator==(const TimeRecord&) const = default;
};

struct ComponentRecord {
  std::string id;
  Names key;
  std::vector<std::uint32_t> partition;  ///< See topology::partition_of.
  std::vector<topology::StatePlan> states;
  std::vector<TaskRecord> tasks;
  TimeRecord time;

  bool operator==(const ComponentRecord&) const = default;
};

struct Manifest {
  std::vector<ComponentRecord> components;  ///< Those with state, a position or staged output.
  std::vector<Part> letters;                ///< This epoch's storage::LetterChanges.

  bool operator==(const Manifest&) const = default;

  /// Null if there is none.
  [[nodiscard]] const ComponentRecord* find(std::string_view id) const;
  [[nodiscard]] std::vector<Part> parts() const;

  [[nodiscard]] std::string pack() const;
  static Manifest unpack(std::string_view packed);
};

/// One executor's part of a manifest, as it tells the coordinator.
struct Contribution {
  std::vector<TaskRecord> tasks;
  std::optional<Part> letters;

  [[nodiscard]] std::string pack() const;
  static Contribution unpack(std::string_view packed);
};

}  // namespace gale::checkpoint
