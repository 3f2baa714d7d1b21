// The files or partitions that one spout task has open. See gale/abi_time.h.
#pragma once

#include <map>
#include <set>

#include "wire/frame.hpp"

namespace gale::executor {

class Partitions {
 public:
  [[nodiscard]] std::uint32_t selected() const { return selected_; }

  std::uint32_t open() {
    if (open_.size() >= wire::max_partitions / 4)
      throw Error("a task has more than {} partitions", open_.size());
    do {
      last_ = (last_ % (wire::max_partitions - 1)) + 1;
    } while (!open_.try_emplace(last_, false).second);
    ++opened_in_epoch_;
    return last_;
  }
  void close(std::uint32_t partition) {
    open_.erase(partition);
    active_.erase(partition);
  }
  /// `emitted` is the task's count so far, here and below.
  void select(std::uint32_t partition, std::uint64_t emitted) {
    note_emits(emitted);
    selected_ = partition % wire::max_partitions;
  }
  void set_caught_up(std::uint32_t partition, bool is) {
    if (const auto found = open_.find(partition); found != open_.end()) found->second = is;
  }

  /// A number must not come round again within an epoch.
  [[nodiscard]] bool needs_new_epoch() const { return opened_in_epoch_ > wire::max_partitions / 4; }

  /// Adds a wire::OpenPartition for each. `is_current` says that the task has had the chance to
  /// keep them up to date, and `is_idle` that it had nothing to emit then.
  void report(std::uint32_t task, std::uint64_t emitted, bool is_current, bool is_idle, wire::Buffer& out) {
    note_emits(emitted);
    const auto add = [&](std::uint32_t partition, bool caught_up) {
      out.put(wire::OpenPartition{wire::origin_of(task, partition), is_current && caught_up ? 1U : 0U,
                                  active_.contains(partition) ? 1U : 0U});
    };
    if (last_ == 0) add(0, is_idle);
    for (const auto& [partition, caught_up] : open_) add(partition, caught_up);
    opened_in_epoch_ = 0;
    active_.clear();
  }

 private:
  void note_emits(std::uint64_t emitted) {
    if (std::exchange(emitted_, emitted) != emitted && (last_ == 0 || open_.contains(selected_)))
      active_.insert(selected_);
  }

  std::set<std::uint32_t> active_;  ///< Those that have emitted in this epoch.
  std::uint64_t emitted_ = 0;
  std::map<std::uint32_t, bool> open_;  ///< Whether each is caught up.
  std::uint32_t last_ = 0;              ///< 0 stands for the task itself.
  std::uint32_t selected_ = 0;
  std::uint32_t opened_in_epoch_ = 0;
};

}  // namespace gale::executor
