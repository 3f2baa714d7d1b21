// Under exactly-once, the ids that one spout task has emitted and not yet heard acked. Emits are
// numbered from 0, and consecutive ids take no room.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

namespace gale::executor {

class EmittedIds {
 public:
  [[nodiscard]] std::uint64_t next_number() const { return end_; }
  [[nodiscard]] std::uint64_t size() const { return ranges_.empty() ? 0 : end_ - ranges_.front().number; }
  [[nodiscard]] std::size_t ranges() const { return ranges_.size(); }
  [[nodiscard]] bool has_unsealed() const { return sealed_ < end_; }

  void add(std::uint64_t id) {
    if (id != next_id_ || ranges_.empty()) ranges_.push_back({end_, id});
    next_id_ = id + 1;
    ++end_;
  }

  [[nodiscard]] std::optional<std::uint64_t> id_of(std::uint64_t number) const {
    const auto after = std::ranges::upper_bound(ranges_, number, {}, &Range::number);
    if (after == ranges_.begin()) return std::nullopt;
    return std::prev(after)->id + (number - std::prev(after)->number);
  }

  /// All so far belong to the epoch that is closing.
  void seal() { sealed_ = end_; }
  void commit() { committed_ = sealed_; }

  /// Forgets up to `most` committed ids, and appends them to `ids` if that is given.
  void take_committed(std::vector<std::uint64_t>* ids, std::uint64_t most) {
    while (most > 0 && !ranges_.empty() && ranges_.front().number < committed_) {
      Range& first = ranges_.front();
      const std::uint64_t range_end = ranges_.size() > 1 ? ranges_[1].number : end_;
      const std::uint64_t count = std::min(std::min(range_end, committed_) - first.number, most);
      for (std::uint64_t i = 0; ids != nullptr && i < count; ++i) ids->push_back(first.id + i);
      first = {first.number + count, first.id + count};
      most -= count;
      if (first.number == range_end) ranges_.pop_front();
    }
  }

 private:
  /// It ends where the next begins.
  struct Range {
    std::uint64_t number;
    std::uint64_t id;
  };

  std::deque<Range> ranges_;
  std::uint64_t next_id_ = 0;
  std::uint64_t end_ = 0;
  std::uint64_t sealed_ = 0;
  std::uint64_t committed_ = 0;
};

}  // namespace gale::executor
