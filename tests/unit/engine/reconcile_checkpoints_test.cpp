#include "unit/engine/reconcile_fixture.hpp"

namespace gale::test {
namespace {

using Blame = control::Rollback::Blame;

class ReconcileCheckpoints : public Reconcile {
 protected:
  ReconcileCheckpoints() {
    plan.guarantee = topology::Guarantee::exactly_once;
    start();
  }

  void prepare(std::uint64_t epoch, std::uint32_t incarnation) {
    seen.nodes[2].prepared = {epoch, "manifest " + std::to_string(epoch)};
    seen.nodes[2].prepared_in = incarnation;
    decide();
  }

  void replace_all() {
    seen = {.restarts = directive.restarts, .nodes = std::vector<control::NodeState>(3)};
    start();
  }

  void roll_back(std::uint64_t tuple, Blame blame) {
    seen.nodes[1].rollback = {2, tuple, blame, "it failed"};
    decide();
    replace_all();
  }

  void end(bool complete) {
    for (control::NodeState& worker : std::span(seen.nodes).first(2)) {
      worker.ended = directive.incarnation;
      worker.complete = complete;
    }
    decide();
  }
};

TEST_F(ReconcileCheckpoints, CommitsOnlyALaterEpochOfThisIncarnation) {
  prepare(3, 1);
  EXPECT_EQ(directive.checkpoint, (control::Checkpoint{3, "manifest 3"}));
  prepare(2, 1);
  break_link();
  replace_all();
  prepare(4, 1);
  EXPECT_EQ(directive.checkpoint.epoch, 3);
  prepare(4, 2);
  EXPECT_EQ(directive.checkpoint.epoch, 4);
}

TEST_F(ReconcileCheckpoints, CommitsNothingMoreOfProcessesThatAreBeingReplaced) {
  prepare(1, 1);
  die(0, {}, true);
  EXPECT_THAT(events, testing::Contains("going back to checkpoint 1"));
  prepare(2, 1);
  EXPECT_EQ(std::pair(directive.restarts, directive.checkpoint.epoch), std::pair(1U, 1UL));
}

TEST_F(ReconcileCheckpoints, CallsACheckpointPublishedOnlyOnceAllHaveEnded) {
  prepare(1, 1);
  EXPECT_FALSE(directive.checkpoint.published);
  end(true);
  EXPECT_TRUE(directive.checkpoint.published);
}

TEST_F(ReconcileCheckpoints, ChargesEachRollbackToItsTupleUntilThatIsHopeless) {
  for (std::uint32_t attempt = 1; attempt <= plan.max_attempts; ++attempt) {
    roll_back(7, Blame::attempt);
    EXPECT_THAT(directive.suspects,
                ElementsAre(control::Suspect{1, 7, attempt, "it failed", attempt == plan.max_attempts}));
    EXPECT_EQ(directive.restarts, attempt);
  }
  EXPECT_EQ(directive.phase, Phase::run);
}

TEST_F(ReconcileCheckpoints, GivesUpOnARejectedTupleAtOnceUntilAReplay) {
  roll_back(7, Blame::hopeless);
  EXPECT_THAT(directive.suspects, ElementsAre(control::Suspect{1, 7, 1, "it failed", true}));
  desire.replay = "request";
  decide();
  EXPECT_THAT(directive.suspects, IsEmpty());
}

TEST_F(ReconcileCheckpoints, ChargesNothingForAnOutageHoweverLong) {
  for (int times = 0; times < 100; ++times) roll_back(7, Blame::none);
  EXPECT_THAT(directive.suspects, IsEmpty());
  EXPECT_EQ(directive.phase, Phase::run);
}

TEST_F(ReconcileCheckpoints, GivesUpOnRollbacksThatNoTupleIsToBlameFor) {
  for (std::uint32_t times = 0; times < plan.max_attempts; ++times) roll_back(0, Blame::attempt);
  EXPECT_EQ(directive.failure, "it failed, again and again");
}

TEST_F(ReconcileCheckpoints, StopsResumablyAndThenFailsWhenStateOutgrowsItsMemory) {
  seen.out_of_room = "state has outgrown its memory";
  decide();
  EXPECT_TRUE(directive.stop && directive.phase == Phase::run);
  prepare(1, 1);
  end(false);
  EXPECT_EQ(directive.failure, seen.out_of_room);
  EXPECT_EQ(directive.checkpoint.epoch, 1);
}

TEST_F(ReconcileCheckpoints, DoesNotFailForMemoryIfTheInputEndsAllTheSame) {
  seen.out_of_room = "state has outgrown its memory";
  end(true);
  EXPECT_EQ(std::pair(directive.phase, directive.failure), std::pair(Phase::exit, std::string()));
}

TEST_F(Reconcile, FailsAtOnceIfRestoredStateOutgrowsItsMemory) {
  seen.out_of_room = "state has outgrown its memory";
  launch_missing();
  EXPECT_EQ(directive.failure, seen.out_of_room);
}

}  // namespace
}  // namespace gale::test
