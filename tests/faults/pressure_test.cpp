// Receivers that are slow, away or swamped.
#include <csignal>

#include "plugins/trial.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

using Scenario5ProgressInBoundedMemory = Trial;

// Forty senders share a slow receiver's budget, so each has credit for one small batch.
TEST_F(Scenario5ProgressInBoundedMemory, WithOneBatchOfCreditAndMoreTasksThanExecutors) {
  run(R"(
spouts: [{id: in, plugin: generate, parallelism: 40, numTasks: 200, options: {count: 2000}}]
bolts:
  - {id: slow, plugin: relay, from: in, numTasks: 9, options: {delay: 100us}}
  - {id: out, plugin: file, from: slow, options: *print}
)",
      {"workers=2"});
  EXPECT_EQ(sorted_column(), numbers_below(2000));
  expect_untroubled();
}

TEST_F(Scenario5ProgressInBoundedMemory, AnUntrackedSpoutWaitsForABoltThatIsAway) {
  start(R"(
spouts: [{id: in, plugin: generate}]
bolts: [{id: away, plugin: trouble, from: in, options: {does: unavailable, on: [100000]}}]
)",
        {"workers=2", "acker.executors=0"});
  // The ninth try is two seconds after the first, so the counts have been reported since.
  await([&] { return journal("tried").size() >= 9; });
  stop_at_once();
  EXPECT_THAT(figure("in", "emitted"), testing::AllOf(testing::Gt(100'000), testing::Lt(400'000)));
}

TEST_F(Scenario5ProgressInBoundedMemory, WithTuplesOf16MiB) {
  run(R"(
spouts: [{id: a, plugin: generate, options: {values: [16777200, 1], count: 12}}]
bolts:
  - {id: b, plugin: make, from: a, options: {what: text}}
  - {id: c, plugin: relay, from: b, options: {delay: 20ms}}
  - {id: d, plugin: spell, from: c, grouping: all, parallelism: 2, numTasks: 3}
)",
      {"workers=2"});
  EXPECT_EQ(figure("d", "acked"), 12 * 3);
  expect_untroubled();
}

TEST_F(Scenario5ProgressInBoundedMemory, WithASpoutThatFinishedLongBeforeTheOther) {
  run(R"(
spouts:
  - {id: brief, plugin: generate, parallelism: 2, options: {count: 1}}
  - {id: long, plugin: generate, options: {start: 1, count: 49999}}
bolts:
  - {id: both, plugin: relay, from: [brief, long], parallelism: 2}
  - {id: out, plugin: file, from: both, options: *print}
)",
      {"workers=2", "max.spout.pending=500"});
  EXPECT_EQ(sorted_column(), numbers_below(50'000));
}

TEST_F(Scenario5ProgressInBoundedMemory, WithACycleThatAmplifies) {
  run(R"(
spouts: [{id: in, plugin: generate, options: {count: 100}}]
bolts:
  - {id: laps, plugin: laps, from: [in, back], parallelism: 2, options: {laps: 12, copies: 2}}
  - {id: back, plugin: relay, from: laps.again}
  - {id: sink, plugin: relay, from: laps}
)",
      {"workers=2"});
  EXPECT_EQ(figure("sink", "acked"), 100 << 12);
  expect_untroubled();
}

TEST_F(Scenario5ProgressInBoundedMemory, ACycleThatAmplifiesWithoutEndFailsByName) {
  start(R"(
spouts: [{id: in, plugin: generate, options: {values: [100000]}}]
bolts:
  - {id: make, plugin: make, from: in, options: {what: text}}
  - {id: laps, plugin: laps, from: [make, laps.again], options: {laps: 1000000, copies: 2}}
)",
        {"max.attempts=2"});
  await([&] { return occurrences(gale->err(), "past its limit") > 0; });
  EXPECT_THAT(gale->err(), HasSubstr("the cycle from 'laps' back to 'laps' is past its limit of 64 MiB"));
  stop_at_once();
}

// With a single attempt, one that was used would show as a dead letter.
using Scenario6NoReplayRestartOrAttempt = Trial;

// The bolt turns slow after its batches have grown full, and its queue then takes four timeouts.
TEST_F(Scenario6NoReplayRestartOrAttempt, BehindA10msBoltOnFullBatches) {
  run(R"(
spouts: [{id: in, plugin: generate, options: {count: 100000}}]
bolts:
  - {id: fast, plugin: relay, from: in}
  - {id: slow, plugin: relay, from: fast, options: {delay: 10ms, fast_for: 50000, slow_for: 200}}
  - {id: sink, plugin: relay, from: slow}
)",
      {"workers=2", "message.timeout.secs=0.5", "max.attempts=1"});
  expect_untroubled();
  EXPECT_EQ(figure("in", "emitted"), 100'000);
  EXPECT_EQ(figure("sink", "executed"), 100'000);
}

TEST_F(Scenario6NoReplayRestartOrAttempt, WhileASinkIsAwayForTwentyTimeouts) {
  run(R"(
spouts: [{id: in, plugin: generate, options: {count: 100000}}]
bolts:
  - {id: fast, plugin: relay, from: in}
  - {id: sink, plugin: trouble, from: fast, options: {does: unavailable, on: [50000], lasting: 8s}}
)",
      {"workers=2", "message.timeout.secs=0.4", "max.attempts=1"});
  expect_untroubled();
  EXPECT_EQ(figure("in", "emitted"), 100'000);
  EXPECT_EQ(figure("sink", "emitted"), 100'000);
  EXPECT_THAT(result.err, HasSubstr("sink[3] is unavailable: no luck"));
  EXPECT_THAT(result.err, HasSubstr("sink[3] is available again"));
  EXPECT_LT(journal("tried").size(), 20) << "it does not back off";
}

}  // namespace
}  // namespace gale::test
