// What has been read of an input that is dealt out in stripes, by tasks whose number may have changed
// any number of times. Plain data. All shares of one input must have the same size of stripe.
//
// Each task saves `through(share, offset)` as its position, and on a resume `add`s those of all tasks.
#pragma once

#include <algorithm>
#include <gale/data.hpp>
#include <gale/kit/share.hpp>
#include <limits>
#include <map>
#include <numeric>

namespace gale::kit {

class Coverage {
 public:
  /// Says that all of `share` before `until` is read.
  void add(const Share& share, std::uint64_t until) {
    if (until > 0) until_[share] = std::max(until_[share], until);
  }
  void add(const Coverage& other) {
    for (const auto& [share, until] : other.until_) add(share, until);
  }

  /// What a task has to save once it has dealt with all of its share before `until`. Earlier tasks'
  /// shares drop out as it overtakes them.
  [[nodiscard]] Coverage through(const Share& share, std::uint64_t until) const {
    Coverage kept = *this;
    std::erase_if(kept.until_, [&](const auto& earlier) { return earlier.second <= until; });
    kept.add(share, until);
    return kept;
  }

  /// The least offset from `offset` on that is in `share` and not read.
  [[nodiscard]] std::uint64_t next_unread(const Share& share, std::uint64_t offset) const {
    // Owners repeat with the period. If all of one period is read, so is the rest, as far as it reaches.
    for (const std::uint64_t stripes = period(share);;) {
      std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
      for (std::uint64_t i = 0; i < stripes; ++i) {
        offset = share.next_own(offset);
        const std::uint64_t until = reach_at(offset);
        if (until <= offset) return offset;
        least = std::min(least, until);
        offset = std::min(until, share.stripe_end(offset));
      }
      offset = std::max(offset, least);
    }
  }

  /// Nothing from here on is read.
  [[nodiscard]] std::uint64_t reach() const {
    std::uint64_t most = 0;
    for (const auto& [share, until] : until_) most = std::max(most, until);
    return most;
  }

  [[nodiscard]] Data to_data() const {
    std::vector<Data> numbers;
    for (const auto& [share, until] : until_) {
      numbers.insert(numbers.end(), {share.rank, share.tasks, share.stripe_bytes, until});
    }
    return Data::list(std::move(numbers));
  }
  static Coverage from(Value saved) {
    Coverage coverage;
    for (Values rest = saved.items(); rest.size() >= 4; rest = rest.subspan(4)) {
      coverage.add(
          {static_cast<std::uint32_t>(rest[0].integer()), static_cast<std::uint32_t>(rest[1].integer()),
           static_cast<std::uint64_t>(rest[2].integer())},
          rest[3].integer());
    }
    return coverage;
  }

 private:
  /// How far the furthest share that holds `offset` is read.
  [[nodiscard]] std::uint64_t reach_at(std::uint64_t offset) const {
    std::uint64_t most = 0;
    for (const auto& [share, until] : until_) {
      if (share.owns(offset)) most = std::max(most, until);
    }
    return most;
  }

  /// In stripes of `share`.
  [[nodiscard]] std::uint64_t period(const Share& share) const {
    std::uint64_t stripes = share.tasks;
    for (const auto& [other, until] : until_) {
      if (stripes > std::numeric_limits<std::uint32_t>::max())
        return std::numeric_limits<std::uint64_t>::max();
      stripes = std::lcm(stripes, other.tasks);
    }
    return stripes / share.tasks;
  }

  std::map<Share, std::uint64_t> until_;
};

}  // namespace gale::kit
