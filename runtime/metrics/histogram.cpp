#include "metrics/histogram.hpp"

#include <numeric>

namespace gale::metrics {
namespace {

Duration lower_end(std::size_t bucket) {
  const std::size_t doublings = std::max<std::size_t>(bucket / 4, 1) - 1;
  return Duration((bucket - 4 * doublings) << doublings << 8U);
}

}  // namespace

Buckets Histogram::read() const {
  Buckets buckets;
  for (const Counter& count : counts_) buckets.push_back(count.get());
  while (!buckets.empty() && buckets.back() == 0) buckets.pop_back();
  return buckets;
}

void merge(Buckets& into, const Buckets& more) {
  into.resize(std::max(into.size(), more.size()));
  for (std::size_t i = 0; i < more.size(); ++i) into[i] += more[i];
}

Duration quantile(const Buckets& buckets, double share) {
  const double wanted = share * static_cast<double>(std::reduce(buckets.begin(), buckets.end()));
  std::uint64_t seen = 0;
  for (std::size_t i = 0; i < buckets.size(); ++i) {
    seen += buckets[i];
    if (seen > 0 && static_cast<double>(seen) >= wanted) return lower_end(i + 1);
  }
  return {};
}

}  // namespace gale::metrics
