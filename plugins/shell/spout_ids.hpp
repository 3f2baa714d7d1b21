// Pairs the ids that a child gives its tuples, kept as JSON text, with the numbers that Gale tracks.
// An id that is emitted again after a failure gets the same number, so that its attempts add up.
#pragma once

#include <cstddef>
#include <gale/output.hpp>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

namespace gale::shell {

class SpoutIds {
 public:
  /// A number that no id is given.
  static constexpr Id untracked = 0;

  /// Remembers at least the last `failures` failed ids, and at most twice as many.
  explicit SpoutIds(std::size_t failures = 100'000) : remembered_(failures) {}

  Id emitted(std::string json) {
    auto failed = failed_.extract(json);
    if (!failed) failed = failed_earlier_.extract(json);
    const Id id = failed ? failed.mapped() : ++last_;
    pending_.emplace(id, Pending{std::move(json), generation_});
    return id;
  }

  /// Ends the id's flight. Returns it as the child wrote it, unless that child is gone.
  std::optional<std::string> settled(Id id, bool failed) {
    auto pending = pending_.extract(id);
    if (!pending) return std::nullopt;
    if (failed) {
      if (failed_.size() >= remembered_) failed_earlier_ = std::exchange(failed_, {});
      failed_[pending.mapped().json] = id;
    }
    if (pending.mapped().generation != generation_) return std::nullopt;
    return std::move(pending.mapped().json);
  }

  /// Null unless the id is in flight.
  [[nodiscard]] const std::string* json_of(Id id) const {
    const auto found = pending_.find(id);
    return found == pending_.end() ? nullptr : &found->second.json;
  }

  void child_lost() { ++generation_; }

 private:
  struct Pending {
    std::string json;
    std::size_t generation;
  };

  std::size_t remembered_;
  std::unordered_map<Id, Pending> pending_;
  std::unordered_map<std::string, Id> failed_;
  std::unordered_map<std::string, Id> failed_earlier_;
  Id last_ = untracked;
  std::size_t generation_ = 0;
};

}  // namespace gale::shell
