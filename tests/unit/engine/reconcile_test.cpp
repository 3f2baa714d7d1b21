#include "unit/engine/reconcile_fixture.hpp"

namespace gale::test {
namespace {

TEST_F(Reconcile, ConnectsOnceAllHaveReportedAndRunsOnceAllAreReady) {
  seen.nodes[0].endpoints.inbox = "first";
  decide();
  EXPECT_EQ(directive, control::Directive{});
  launch_missing();
  EXPECT_EQ(directive.nodes.at(0).inbox, "first");
  for (control::NodeState& node : seen.nodes) {
    EXPECT_EQ(state(), std::pair(1U, Phase::connect));
    node.ready = 1;
    decide();
  }
  EXPECT_EQ(state(), std::pair(1U, Phase::run));
}

TEST_F(Reconcile, ExitsOnlyWhenAllWorkersHaveEndedInThisIncarnation) {
  start();
  seen.nodes[0].ended = 1;
  break_link();
  start();
  seen.nodes[1].ended = 2;
  decide();
  EXPECT_EQ(state(), std::pair(2U, Phase::run));
  seen.nodes[0].ended = 2;
  decide();
  EXPECT_EQ(state(), std::pair(2U, Phase::exit));
  EXPECT_EQ(directive.failure, "");
}

TEST_F(Reconcile, PassesOnAStopWithoutARecovery) {
  start();
  desire.stop = true;
  decide();
  EXPECT_TRUE(directive.stop);
  EXPECT_EQ(state(), std::pair(1U, Phase::run));
}

TEST_F(Reconcile, LetsARunFinishOnlyIfNoStopWasAskedFor) {
  start();
  const control::Directive running = directive;
  seen.nodes[2].input_over = 1;
  decide();
  EXPECT_EQ(directive.may_finish, 1);
  directive = running;
  desire.stop = true;
  decide();
  EXPECT_EQ(directive.may_finish, 0);
}

TEST_F(Reconcile, GivesUpADrainThatTakesTooMuchMemory) {
  start();
  seen.out_of_room = "no room";
  decide();
  EXPECT_EQ(state(), std::pair(1U, Phase::run));
  seen.cannot_drain = true;
  decide();
  EXPECT_EQ(state(), std::pair(1U, Phase::exit));
  EXPECT_EQ(directive.failure, "no room");
}

TEST_F(Reconcile, RaisesTheIncarnationWhenADeadProcessIsReplaced) {
  start();
  die(2);
  EXPECT_THAT(events, ElementsAre("acker 0 was killed by a signal"));
  launch_missing();
  EXPECT_EQ(state(), std::pair(2U, Phase::connect));
  EXPECT_EQ(directive.cause, "lost with acker 0");
  EXPECT_EQ(directive.nodes.at(2), seen.nodes[2].endpoints);
}

TEST_F(Reconcile, RaisesTheIncarnationOnceForABrokenLink) {
  start();
  break_link();
  EXPECT_EQ(directive.cause, "lost when the link broke");
  start();
  EXPECT_EQ(state(), std::pair(2U, Phase::run));
}

TEST_F(Reconcile, GivesUpWithTheFirstFatalErrorAndThenChangesNoMore) {
  seen.nodes[1].fatal = "first";
  decide();
  const control::Directive given_up = directive;
  EXPECT_EQ(std::pair(given_up.phase, given_up.failure), std::pair(Phase::exit, std::string("first")));
  seen.nodes[0].fatal = "second";
  die(2);
  start();
  EXPECT_EQ(directive, given_up);
}

TEST_F(Reconcile, ChargesACrashOrAHangToItsTupleAlone) {
  start();
  die(1, {2, CrashNote::Cause::signal, 7});
  die(1, {2, CrashNote::Cause::signal, 9});
  die(1, {2, CrashNote::Cause::stuck, 7});
  die(1, {}, true);
  EXPECT_THAT(directive.suspects,
              ElementsAre(control::Suspect{1, 7, 2, "timed out in out[2]: one call was stuck for 30s"},
                          control::Suspect{1, 9, 1, "crashed in out[2]: it was killed by a signal"}));
}

TEST_F(Reconcile, GivesUpOnAWorkerThatKeepsCrashingWithNoTupleToBlame) {
  EXPECT_EQ(deaths_until_given_up([&] { die(1); }), 10);
  EXPECT_THAT(directive.failure, HasSubstr("worker 1 keeps dying"));
}

TEST_F(Reconcile, GivesUpOnAWorkerThatCrashesOnAnotherTupleEachTime) {
  std::uint64_t tuple = 0;
  EXPECT_EQ(deaths_until_given_up([&] { die(1, {2, CrashNote::Cause::signal, ++tuple}); }), 200);
}

TEST_F(Reconcile, NeverGivesUpForPoisonThatEndsAsADeadLetter) {
  std::uint64_t crashes = 0;
  EXPECT_EQ(deaths_until_given_up([&] { die(1, {2, CrashNote::Cause::signal, 1 + (crashes++ / 10)}); }), 300);
}

TEST_F(Reconcile, NeverGivesUpForKillsFromOutsideOrCrashesFarApart) {
  EXPECT_EQ(deaths_until_given_up([&] { die(1, {}, true); }), 300);
  seen.deaths.clear();
  directive = {};
  EXPECT_EQ(deaths_until_given_up([&] { die(1, {}, false, 1h); }), 300);
}

TEST_F(Reconcile, GivesUpWhenASpoutThatCannotRewindDiesAfterItHasRun) {
  plan.components[0].cannot_rewind = "a pipe cannot be read again";
  die(0);
  start();
  die(1);
  start();
  EXPECT_EQ(directive.phase, Phase::run);
  die(0);
  EXPECT_EQ(directive.failure, "input of 'in' was lost with worker 0, and a pipe cannot be read again");
}

TEST_F(Reconcile, StartsOverForABoltThatAccumulatesAndWaitsForTheNewProcesses) {
  plan.components[1].accumulates = true;
  start();
  break_link();
  EXPECT_THAT(events, testing::Contains("starting over, because 'out' keeps its results in memory"));
  EXPECT_EQ(std::pair(directive.restarts, directive.incarnation), std::pair(1U, 1U));
  seen = {.restarts = 1, .nodes = std::vector<control::NodeState>(3)};
  start();
  EXPECT_EQ(state(), std::pair(2U, Phase::run));
  die(2);
  EXPECT_EQ(directive.restarts, 2);
}

TEST_F(Reconcile, GivesUpIfStartingOverNeedsASpoutThatCannotRewind) {
  plan.components[0].cannot_rewind = "a pipe cannot be read again";
  plan.components[1].accumulates = true;
  start();
  die(1);
  EXPECT_THAT(directive.failure, HasSubstr("input of 'in' was lost with worker 1"));
}

TEST_F(Reconcile, NeitherStartsOverNorGivesUpWhenNothingIsTracked) {
  plan.ackers = 0;
  seen.nodes.pop_back();
  plan.components[0].cannot_rewind = "a pipe cannot be read again";
  plan.components[1].accumulates = true;
  start();
  die(0);
  start();
  EXPECT_EQ(state(), std::pair(2U, Phase::run));
  EXPECT_EQ(directive.restarts, 0);
}

}  // namespace
}  // namespace gale::test
