// Checkpoints under random workloads and mishaps, judged by the model in workload/judge.hpp.
#include <gmock/gmock.h>

#include "simulation/simulator/seeds.hpp"
#include "simulation/workload/ordeal.hpp"

namespace gale::sim {
namespace {

using topology::Guarantee;

constexpr std::uint64_t shares = 8;

/// The seeds are shared out among several tests, which can run side by side.
class FaultSchedules : public testing::TestWithParam<std::uint64_t> {
 protected:
  static void survive(std::uint64_t seeds, Guarantee guarantee) {
    for_each_seed(seeds, [&](std::uint64_t seed) {
      if (seed % shares != GetParam()) return;
      Ordeal ordeal(seed, guarantee);
      ordeal.add_random_mishaps(8);
      EXPECT_TRUE(ordeal.is_survived());
    });
  }
};

TEST_P(FaultSchedules, LeaveStateOutputAndDeadLettersAsIfEachTupleCameOnce) {
  survive(1000, Guarantee::exactly_once);
}

TEST_P(FaultSchedules, NeverSaveAnAtLeastOncePositionAheadOfWhatWasProcessed) {
  survive(500, Guarantee::at_least_once);
}

INSTANTIATE_TEST_SUITE_P(Share, FaultSchedules, testing::Range<std::uint64_t>(0, shares));

TEST(Rescaling, ToFourSevenAndOneTasksWithAPublishPendingChangesNoResult) {
  for_each_seed(60, [](std::uint64_t seed) {
    Ordeal ordeal(seed, Guarantee::exactly_once);
    World& world = ordeal.world;
    for (const std::uint32_t tasks : {4, 7, 1}) {
      rescale(world.workload.plan, world.scheduler.random(), tasks);
      // Either the sinks are away, or they get some of their output out before the kill.
      ordeal.mishaps = {{Mishap::Type::kill_all, Mishap::Cue::call_to_publish, tasks - 1}};
      world.sinks_away = world.scheduler.random().one_in(2);
      ordeal.run();
      if (world.sinks_away && world.published.empty() && !world.committed_output.empty()) {
        EXPECT_TRUE(ordeal.mishaps.empty() && !ordeal.checkpoint().published);
      }
    }
    world.sinks_away = false;
    EXPECT_TRUE(ordeal.is_survived());
  });
}

TEST(FullDisk, StopsARunThatThenResumesWithNothingChanged) {
  for_each_seed(30, [](std::uint64_t seed) {
    Ordeal ordeal(seed, Guarantee::exactly_once);
    ordeal.mishaps = {{Mishap::Type::fill_disk, Mishap::Cue::disk_change, 0}};
    EXPECT_FALSE(ordeal.run());
    ordeal.mishaps = {{Mishap::Type::fill_disk, Mishap::Cue::disk_change, static_cast<std::uint32_t>(seed)}};
    EXPECT_TRUE(ordeal.is_survived());
  });
}

/// The judge's first objection in a hundred schedules.
std::string objection_to(const std::function<void(Ordeal&)>& plant_fault) {
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    Ordeal ordeal(seed, Guarantee::exactly_once);
    ordeal.add_random_mishaps(8);
    plant_fault(ordeal);
    if (!ordeal.is_survived()) return ordeal.world.objection;
  }
  return "";
}

TEST(Judge, CatchesASinkThatIsNotIdempotent) {
  EXPECT_THAT(objection_to([](Ordeal& ordeal) { ordeal.world.sinks_repeat = true; }),
              testing::ContainsRegex("the output of .* too many"));
}

TEST(Judge, CatchesADiskThatLosesDeadLettersThatItHasTaken) {
  const auto forget = [](Ordeal& ordeal) {
    ordeal.disk.on_letters = [&](auto /*letters*/) { ordeal.disk.records.clear(); };
  };
  EXPECT_THAT(objection_to(forget), testing::ContainsRegex("has [1-9][0-9]* too few"));
}

TEST(Seed, AloneDecidesAnOrdeal) {
  const auto outcome = [](std::uint64_t seed) {
    Ordeal ordeal(seed, Guarantee::exactly_once);
    ordeal.add_random_mishaps(8);
    EXPECT_TRUE(ordeal.is_survived());
    return std::pair(ordeal.world.published, ordeal.world.scheduler.random().bits());
  };
  for (const std::uint64_t seed : {1, 2, 3}) EXPECT_EQ(outcome(seed), outcome(seed));
  EXPECT_NE(outcome(1), outcome(2));
}

}  // namespace
}  // namespace gale::sim
