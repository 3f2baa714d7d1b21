#include <gmock/gmock.h>

#include <random>

#include "nimbus/course.hpp"
#include "nimbus/slot_pool.hpp"

namespace gale::test {
namespace {

using cluster::Slot;
using nimbus::Move;
using testing::ElementsAre;

Names places(const std::vector<Slot>& slots) {
  Names names;
  for (const Slot& slot : slots) names.push_back(slot.supervisor + std::to_string(slot.port));
  return names;
}

TEST(SlotPool, InterleavesHostsFromTheRoomiestAsStormDoes) {
  nimbus::SlotPool pool;
  pool.offer({"a", "", {1}});
  pool.offer({"b", "", {3, 1, 2}});
  pool.offer({"c", "", {1, 2}});
  EXPECT_THAT(places(pool.take(9, {})), ElementsAre("b1", "c1", "a1", "b2", "c2", "b3"));
  EXPECT_EQ(pool.free(), 0);
}

TEST(SlotPool, PrefersAHostWithoutTheTopologyAndTakesBackOnlyWhatIsOffered) {
  nimbus::SlotPool pool;
  pool.offer({"a", "", {1, 2, 3}});
  pool.offer({"b", "", {1}});
  const std::vector<Slot> held{{"a", "", 1}, {"gone", "", 1}, {"b", "", 9}};
  pool.occupy(held);
  EXPECT_THAT(places(pool.take(1, {held[0]})), ElementsAre("b1"));
  pool.release(held);
  EXPECT_EQ(pool.free(), 3);
}

TEST(SlotPool, NeverGivesASlotTwiceAndSpreadsEachTopologyEvenly) {
  for (std::uint32_t seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    nimbus::SlotPool pool;
    const std::size_t hosts = 1 + random() % 12;
    for (std::size_t host = 0; host < hosts; ++host)
      pool.offer({std::to_string(host) + '.', "", {1, 2, 3, 4}});
    std::set<std::string> given;
    while (pool.free() > 0) {
      const std::size_t wanted = 1 + random() % 10;
      const std::size_t possible = std::min(wanted, pool.free());
      const std::vector<Slot> slots = pool.take(wanted, {});
      ASSERT_EQ(slots.size(), possible);
      for (const std::string& place : places(slots)) ASSERT_TRUE(given.insert(place).second);
      for (const Slot& slot : slots)
        ASSERT_LE(std::ranges::count(slots, slot.supervisor, &Slot::supervisor),
                  (wanted + hosts - 1) / hosts);
    }
    EXPECT_EQ(given.size(), 4 * hosts);
  }
}

class Course : public testing::Test {
 protected:
  [[nodiscard]] Move next() const { return next_move(job, sight); }

  cluster::Deployment job{.version = {.workers = 2}, .start = {.resumable = true}, .slots = {{"a"}, {"b"}}};
  control::Directive news{.phase = control::Phase::run};
  nimbus::Sight sight{.news = &news, .free_slots = 1, .may_grow = true};
};

TEST_F(Course, AFullyPlacedTopologyStaysAndAShortOneGrowsOnceSlotsStopComing) {
  sight.short_of_slots = 1h;
  EXPECT_EQ(next(), Move::none);
  job.slots.pop_back();
  EXPECT_EQ(next(), Move::begin_growth);
  sight.may_grow = false;
  EXPECT_EQ(next(), Move::none);
  sight = {.free_slots = 1, .may_grow = true, .short_of_slots = 999ms};
  EXPECT_EQ(next(), Move::none);
  job.slots.clear();
  EXPECT_EQ(next(), Move::place_anew);
}

TEST_F(Course, OneThatSavesNothingDoesNotGrowWhileItHasSomethingToLose) {
  job.slots.pop_back();
  job.start.resumable = false;
  sight.short_of_slots = 1h;
  news.has_run = true;
  EXPECT_EQ(next(), Move::none);
  news.lingers = true;
  EXPECT_EQ(next(), Move::begin_growth);
}

TEST_F(Course, AChangeTakesItsWaitEvenIfDrainedAndItsPatienceIfNot) {
  job.change = {.kind = cluster::Change::Kind::kill, .wait = 3s, .patience = 5s};
  sight.changing = 4s;
  EXPECT_EQ(next(), Move::none);
  sight.has_lost_slots = true;
  EXPECT_EQ(next(), Move::conclude_change);
  sight = {.news = &news, .changing = 5s};
  EXPECT_EQ(next(), Move::conclude_change);
  news.closed = true;
  sight.changing = 2999ms;
  EXPECT_EQ(next(), Move::none);
  sight.changing = 3s;
  EXPECT_EQ(next(), Move::conclude_change);
}

TEST_F(Course, ATrialEndsWithACommitAFailureOrItsLimit) {
  job.trial.limit = 10s;
  news.on_trial = true;
  sight.on_trial = sight.running_on_trial = 9s;
  EXPECT_EQ(next(), Move::none);
  sight.on_trial = 10s;
  EXPECT_EQ(next(), Move::revert);
  news.on_trial = false;
  EXPECT_EQ(next(), Move::pass_trial);

  news.on_trial = true;
  sight.on_trial = 3s;
  job.start.resumable = false;
  EXPECT_EQ(next(), Move::pass_trial);
  news.phase = control::Phase::exit;
  EXPECT_EQ(next(), Move::revert);
}

TEST_F(Course, AFailedTopologyGetsToCloseAndThenWaitsForAnOrder) {
  news = {.phase = control::Phase::exit, .failure = "why"};
  EXPECT_EQ(next(), Move::none);
  news.closed = true;
  EXPECT_EQ(next(), Move::suspend);
  job.error = "why";
  job.slots.clear();
  sight.news = nullptr;
  EXPECT_EQ(next(), Move::none);
  EXPECT_STREQ(nimbus::status_of(job), "INACTIVE");
}

// As when a leader dies between ending a generation and writing the next.
TEST_F(Course, AGenerationThatWasEndedForNoReasonIsFollowedByAnother) {
  news.phase = control::Phase::exit;
  EXPECT_EQ(next(), Move::place_anew);
}

}  // namespace
}  // namespace gale::test
