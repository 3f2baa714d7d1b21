#include "acker/watermarks.hpp"

#include <gmock/gmock.h>

#include "simulation/simulator/plan_builder.hpp"
#include "simulation/simulator/random.hpp"
#include "simulation/simulator/seeds.hpp"

namespace gale::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Type = wire::EpochNote::Type;
using Open = std::vector<wire::OpenPartition>;
using Times = std::vector<wire::LatestTime>;

// a_spout -> b_parse -> c_first (two executors) -> d_second
constexpr std::uint32_t first = 2;
constexpr std::uint32_t second = 3;
constexpr std::uint64_t one = wire::origin_of(1, 1);
constexpr std::uint64_t two = wire::origin_of(1, 2);
constexpr std::uint64_t of_first = wire::origin_of(3, 0);

topology::Plan chain() {
  topology::Plan plan = sim::PlanBuilder(1, 1)
                            .spout("a_spout")
                            .bolt("b_parse")
                            .bolt("c_first", 2)
                            .bolt("d_second")
                            .edge("a_spout", "b_parse")
                            .edge("b_parse", "c_first")
                            .edge("c_first", "d_second")
                            .build();
  plan.components[first].time = {.is_kept = true, .fields = {"serial"}, .lateness = 10ms, .idle = 2s};
  plan.components[second].time = {.is_kept = true, .fields = {"serial"}, .idle = 2s};
  return plan;
}

class Watermarks : public testing::Test {
 protected:
  template <class Item>
  void say(std::uint32_t executor, const wire::EpochNote& note, const std::vector<Item>& items) {
    wire::Buffer body;
    for (const Item& item : items) body.put(item);
    marks->take(executor, note, wire::Reader(body.view()));
  }

  /// An epoch of a second, up to the first bolt's watermark.
  Millis epoch(const Open& open, const Times& here, const Times& there = {},
               wire::Ending ending = wire::Ending::none, bool spouts_rest = false) {
    marks->begin(1s, ending, spouts_rest);
    say(0, {.type = Type::partitions}, open);
    say(2, {.type = Type::times}, here);
    say(3, {.type = Type::times}, there);
    EXPECT_THAT(marks->take_ready(), ElementsAre(first));
    return marks->of(first).watermark;
  }

  /// The rest of that epoch.
  Millis second_after(Millis hold_back, const Times& times) {
    say(2, {.type = Type::hold_back, .time = hold_back}, Times{});
    say(4, {.type = Type::times}, times);
    EXPECT_THAT(marks->take_ready(), IsEmpty());
    say(3, {.type = Type::hold_back}, Times{});
    EXPECT_THAT(marks->take_ready(), ElementsAre(second));
    return marks->of(second).watermark;
  }

  topology::Layout layout{chain()};
  std::optional<acker::Watermarks> marks{std::in_place, layout, checkpoint::Manifest{}};
};

TEST_F(Watermarks, APartitionThatEmitsIsNotIdleThoughNoneOfItArrives) {
  for (int second_of_run = 0; second_of_run < 5; ++second_of_run) {
    EXPECT_EQ(epoch({{one, 1}, {two, 1, 1}}, {{one, 100}}), before_all_time);
  }
  epoch({{one, 1}, {two, 1}}, {{one, 100}});
  EXPECT_EQ(epoch({{one, 1}, {two, 1}}, {{one, 100}}), 90);
}

TEST_F(Watermarks, IsTheLeastOfThePartitionsLatestTimesLessTheLateness) {
  EXPECT_EQ(epoch({{one}, {two}}, {{one, 100}, {two, 500}}, {{one, 300}, {two, 50}}), 290);
  EXPECT_EQ(epoch({{one}, {two}}, {{one, 900}}), 490);
  EXPECT_EQ(marks->of(1).watermark, before_all_time);
}

TEST_F(Watermarks, IsReadyOnceWhenAllHaveReported) {
  marks->begin(1s, wire::Ending::none, false);
  say(2, {.type = Type::times}, Times{{one, 100}});
  say(3, {.type = Type::times}, Times{});
  EXPECT_THAT(marks->take_ready(), IsEmpty());
  say(0, {.type = Type::partitions}, Open{{one}});
  EXPECT_THAT(marks->take_ready(), ElementsAre(first));
  EXPECT_THAT(marks->take_ready(), IsEmpty());
}

TEST_F(Watermarks, WaitsForAPartitionThatHasSaidNothingUntilItCloses) {
  EXPECT_EQ(epoch({{one}, {two}}, {{one, 100}}), before_all_time);
  EXPECT_EQ(epoch({{one}}, {}), 90);
}

TEST_F(Watermarks, NeverGoesBack) {
  EXPECT_EQ(epoch({{one}}, {{one, 100}}), 90);
  EXPECT_EQ(epoch({{one}, {two}}, {{one, 200}, {two, 20}}), 90);
}

TEST_F(Watermarks, LeavesOutAPartitionThatWasCaughtUpAndSilentUntilItSpeaks) {
  const Open open{{one}, {two, 1}};
  EXPECT_EQ(epoch(open, {{one, 100}, {two, 20}}), 10);
  EXPECT_EQ(epoch(open, {{one, 200}}), 10);
  EXPECT_EQ(epoch(open, {{one, 300}}), 290);
  EXPECT_EQ(epoch(open, {{one, 900}, {two, 400}}), 390);
}

TEST_F(Watermarks, CountsNoSilenceWhileAPartitionLags) {
  epoch({{one}, {two}}, {{one, 100}, {two, 20}});
  for (const std::uint32_t caught_up : {0, 0, 0, 1, 0, 1})
    EXPECT_EQ(epoch({{one}, {two, caught_up}}, {}), 10);
}

TEST_F(Watermarks, StopsAtTheLatestTimeWhenAllAreIdle) {
  const Open open{{one, 1}, {two, 1}};
  epoch(open, {{one, 100}, {two, 20}});
  epoch(open, {});
  EXPECT_EQ(epoch(open, {}), 90);
  EXPECT_EQ(epoch({}, {}), 90);
}

TEST_F(Watermarks, IsInfiniteOnlyAtTheEndOfTheInput) {
  EXPECT_EQ(epoch({{one}}, {{one, 100}}, {}, wire::Ending::stopped), 90);
  EXPECT_EQ(epoch({}, {}, {}, wire::Ending::complete), end_of_time);
}

TEST_F(Watermarks, StandsStillWhileTheSpoutsRest) {
  EXPECT_EQ(epoch({}, {{one, 100}}, {}, wire::Ending::stopped, true), before_all_time);
}

TEST_F(Watermarks, StartsFromTheSavedOne) {
  marks.emplace(layout, checkpoint::Manifest{.components = {{.id = "c_first", .time = {70, 500}}}});
  EXPECT_EQ(epoch({{one}}, {{one, 20}}), 70);
  epoch({{one, 1}}, {});
  EXPECT_EQ(epoch({{one, 1}}, {}), 500);
}

TEST_F(Watermarks, OfALaterBoltWaitsForWhatAnEarlierOneHolds) {
  epoch({{one}}, {{one, 1010}});
  EXPECT_EQ(second_after(300, {{of_first, 990}}), 700);
  epoch({{one}}, {{one, 2010}});
  EXPECT_EQ(second_after(300, {{of_first, 1500}}), 1500);
}

TEST_F(Watermarks, OfALaterBoltWaitsForThatAlsoWhenAllIsIdle) {
  epoch({{one, 1}}, {{one, 1010}});
  second_after(300, {{of_first, 990}});
  for (int i = 0; i < 3; ++i) {
    epoch({{one, 1}}, {});
    EXPECT_EQ(second_after(300, {}), 700);
  }
}

TEST_F(Watermarks, NeverMakesATupleLateThatIsWithinItsPartitionsLateness) {
  sim::for_each_seed(50, [&](std::uint64_t seed) {
    sim::Random random(seed);
    marks.emplace(layout, checkpoint::Manifest{});
    std::map<std::uint64_t, Millis> latest{{one, -300}, {two, random.below(600)}};
    Millis watermark = before_all_time;
    for (int i = 0; i < 40; ++i) {
      std::array<Times, 2> heard;
      for (auto& [origin, time] : latest) {
        for (std::uint32_t tuples = random.below(4); tuples > 0; --tuples) {
          time += random.below(20);
          ASSERT_GE(heard.at(random.below(2)).emplace_back(origin, time - random.below(11)).time, watermark);
        }
      }
      watermark = epoch({{one}, {two}}, heard[0], heard[1]);
    }
    EXPECT_GT(watermark, -300);
  });
}

}  // namespace
}  // namespace gale::test
