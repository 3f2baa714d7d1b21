// Durations counted in buckets, four to each doubling from 1 µs. One thread records, any reads.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "base/clock.hpp"
#include "metrics/counter.hpp"

namespace gale::metrics {

/// How many durations fell into each bucket. Empty buckets at the end are left out.
using Buckets = std::vector<std::uint64_t>;

class Histogram {
 public:
  void record(Duration duration) {
    const auto units = static_cast<std::uint64_t>(std::max<std::int64_t>(duration.count(), 0)) >> 8U;
    const std::uint64_t doublings = 61 - std::countl_zero(units | 4U);
    counts_[std::min<std::size_t>((4 * doublings) + (units >> doublings), counts_.size() - 1)].add();
  }
  [[nodiscard]] Buckets read() const;

 private:
  std::array<Counter, 132> counts_;
};

void merge(Buckets& into, const Buckets& more);

/// The upper end of the bucket that holds this share of the durations; 0 if there are none.
Duration quantile(const Buckets& buckets, double share);

}  // namespace gale::metrics
