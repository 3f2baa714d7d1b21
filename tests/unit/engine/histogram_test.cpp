#include "metrics/histogram.hpp"

#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

metrics::Buckets buckets_of(const std::vector<Duration>& durations) {
  metrics::Histogram histogram;
  for (const Duration duration : durations) histogram.record(duration);
  return histogram.read();
}

TEST(Histogram, GivesQuantilesAtMostAQuarterAboveTheTrueOnes) {
  for_each_seed(100, [](std::uint64_t seed) {
    Random random(seed);
    std::vector<Duration> durations(128);
    for (Duration& duration : durations) duration = 1024ns + random.up_to(1us * (1 << random.below(30)));
    const metrics::Buckets buckets = buckets_of(durations);
    std::ranges::sort(durations);
    for (const std::size_t rank : {1, 64, 127, 128}) {
      const Duration found = metrics::quantile(buckets, static_cast<double>(rank) / 128);
      EXPECT_GE(found, durations[rank - 1]);
      EXPECT_LE(found, durations[rank - 1] * 5 / 4);
    }
  });
}

TEST(Histogram, CountsDurationsBeyondItsRangeAtItsEnds) {
  const metrics::Buckets buckets = buckets_of({-1s, Duration::max()});
  EXPECT_LT(metrics::quantile(buckets, 0.5), 1us);
  EXPECT_GT(metrics::quantile(buckets, 1), 1h);
}

TEST(Histogram, MergesAsIfAllHadBeenRecordedInOne) {
  metrics::Buckets merged = buckets_of({});
  EXPECT_EQ(metrics::quantile(merged, 0.5), 0s);
  for (const Duration duration : {1ms, 900ms, 1ms}) metrics::merge(merged, buckets_of({duration}));
  EXPECT_EQ(merged, buckets_of({1ms, 900ms, 1ms}));
}

}  // namespace
}  // namespace gale::test
