// Inputs that could not be processed, as executors see their storage.
//
// A stored letter is a *record*: a map with id, time, component, task, reason, attempts and tuple, and
// with input, source and replays where they apply. One that is replayed and fails again keeps its id.
#pragma once

#include <cstdint>
#include <gale/data.hpp>
#include <gale/description.hpp>
#include <span>
#include <string>
#include <vector>

namespace gale::storage {

struct DeadLetter {
  /// The same whenever a run meets this input again, so that it is stored once.
  std::uint64_t identity = 0;
  std::string component;
  std::uint32_t task = 0;
  std::string reason;
  std::uint32_t attempts = 0;
  Data tuple;     ///< By field name.
  Data input;     ///< {component, stream}; null for a spout's record.
  Data source;    ///< Null if it is not known.
  Data replayed;  ///< The record whose replay this is; else null.
};

/// Names one record for good: its id, and how often it was replayed.
std::string key_of(Value record);

/// Any thread. A change is durable on return, or it throws; making it again does nothing.
class DeadLetterStore {
 public:
  virtual ~DeadLetterStore() = default;

  virtual void store(std::span<const DeadLetter> letters) = 0;
  virtual void remove(const Names& keys) = 0;
  /// The records that a replay request asks for and that are still there.
  [[nodiscard]] virtual std::vector<Data> requested(const std::string& request) const = 0;
};

/// What one executor does to the dead letters in one epoch.
struct LetterChanges {
  std::vector<DeadLetter> added;
  Names removed;

  [[nodiscard]] bool empty() const { return added.empty() && removed.empty(); }
  [[nodiscard]] std::string pack() const;
  static LetterChanges unpack(std::string_view packed);
  void apply_to(DeadLetterStore& store) const;
};

}  // namespace gale::storage
