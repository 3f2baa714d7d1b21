// No root is acked before all its descendants, and each emit gets one verdict. The ledger judges
// both in every simulation; these tests set up the shapes in which XOR tracking could go wrong.
#include <gmock/gmock.h>

#include <gale/errors.hpp>
#include <set>

#include "simulation/simulator/acks.hpp"
#include "simulation/simulator/simulation.hpp"

namespace gale::sim {
namespace {

using testing::HasSubstr;

/// in -> left and right -> join -> out, with more tasks than executors throughout.
topology::Plan diamond(topology::GroupingType grouping) {
  return PlanBuilder(3, 2)
      .spout("in", 2, 3)
      .bolt("left", 2, 3)
      .bolt("right", 1, 2)
      .bolt("join", 2, 4)
      .bolt("out", 2, 3)
      .edge("in", "left", grouping)
      .edge("in", "right", grouping)
      .edge("left", "join", fields)
      .edge("right", "join", fields)
      .edge("join", "out", grouping)
      .build();
}

topology::Plan chain(std::uint32_t ackers = 1) {
  return PlanBuilder(3, ackers)
      .spout("in")
      .bolt("mid")
      .bolt("out")
      .edge("in", "mid")
      .edge("mid", "out")
      .build();
}

/// A sink that is last to ack shows up a verdict that came too soon.
void lag(Simulation& sim, const std::string& bolt) {
  sim.bolt(bolt).on_input = [&](const Visit&) { sim.scheduler().spend(sim.random().up_to(200us)); };
}

TEST(Tracking, ADiamondsRootWaitsForBothBranches) {
  for_each_seed(10, [](std::uint64_t seed) {
    Simulation sim(diamond(shuffle), seed);
    sim.bolt("left").fan_out = 2;
    lag(sim, "out");
    EXPECT_TRUE(sim.completes_undisturbed());
    EXPECT_EQ(sim.cluster().counts("out").executed, 900);
  });
}

TEST(Tracking, RepeatedAnchorsAndAnchorsWithOneRootDoNotCancel) {
  for_each_seed(10, [](std::uint64_t seed) {
    Simulation sim(diamond(shuffle), seed);
    sim.spout("in") = {.records = 30, .gap = 10ms};  // So the two that join mostly share their root.
    sim.bolt("join").join = 2;
    lag(sim, "out");
    EXPECT_TRUE(sim.completes_undisturbed());
  });
}

TEST(Tracking, AChildOfManyRootsHoldsBackThemAll) {
  for_each_seed(10, [](std::uint64_t seed) {
    Simulation sim(diamond(shuffle), seed);
    sim.bolt("left").join = 3;
    sim.bolt("join") = {.fan_out = 2, .join = 7};
    lag(sim, "out");
    EXPECT_TRUE(sim.completes_undisturbed());
  });
}

TEST(Tracking, TheAllGroupingWaitsForEveryTaskOfEveryExecutor) {
  for_each_seed(10, [](std::uint64_t seed) {
    Simulation sim(diamond(all), seed);
    sim.spout("in").records = 20;
    lag(sim, "out");
    EXPECT_TRUE(sim.completes_undisturbed());
    for (const TaskStory& task : sim.stories("out")) EXPECT_EQ(task.inputs, 60 * (3 + 2));
  });
}

TEST(Tracking, RowsEmittedTogetherAreTrackedOneByOne) {
  for_each_seed(6, [](std::uint64_t seed) {
    Simulation sim(diamond(seed % 2 == 0 ? fields : shuffle), seed);
    sim.spout("in") = {.records = 70, .resend = static_cast<Resend>(seed % 3), .burst = 70, .as_rows = true};
    sim.bolt("right").fan_out = 0;
    sim.bolt("join") = {.fan_out = 70, .as_rows = true};
    bool failed = false;
    sim.bolt("out").on_input = [&](const Visit& visit) {
      if (visit.number() == 66 && !std::exchange(failed, true)) throw std::runtime_error("once");
    };
    ASSERT_TRUE(sim.completes());
    EXPECT_EQ(sim.cluster().counts("in").emitted, (3 * 70) + 1);
    EXPECT_EQ(sim.cluster().counts("out").executed, ((3 * 70) + 1) * 70);
  });
}

TEST(Tracking, ARootWithNoSubscriberIsAckedAtOnce) {
  Simulation sim(PlanBuilder(1, 1).spout("in").build(), 1);
  EXPECT_TRUE(sim.completes_undisturbed());
  EXPECT_EQ(sim.cluster().counts("in").acked, 100);
}

TEST(Tracking, AnAckAheadOfItsInitGivesNoEarlyVerdict) {
  for_each_seed(10, [](std::uint64_t seed) {
    Simulation sim(chain(), seed);
    lag(sim, "out");
    sim.network().inject({.harm = Harm::delay, .kind = wire::Kind::inits, .delay = 500ms});
    std::set<wire::Root> started;
    std::size_t acks_ahead = 0;
    sim.network().tap([&](std::uint32_t, const wire::Frame& frame) {
      const wire::Kind kind = wire::header_of(frame.bytes).kind;
      if (kind != wire::Kind::inits && kind != wire::Kind::acks) return;
      for (const auto& [root, edges] : acks_in(frame)) {
        if (kind == wire::Kind::inits) started.insert(root);
        if (!started.contains(root)) ++acks_ahead;
      }
    });
    EXPECT_TRUE(sim.completes_undisturbed());
    EXPECT_GT(acks_ahead, 0);
  });
}

TEST(Tracking, AFailureAheadOfItsInitIsHeardOnce) {
  for_each_seed(5, [](std::uint64_t seed) {
    Simulation sim(chain(), seed);
    sim.spout("in").records = 1;
    sim.network().inject({.harm = Harm::delay, .kind = wire::Kind::inits, .delay = 500ms});
    sim.bolt("out").on_input = [&](const Visit&) {
      if (sim.elapsed() < 400ms) throw std::runtime_error("too soon");
    };
    ASSERT_TRUE(sim.completes());
    ASSERT_EQ(sim.ledger().failures(), 1);
    EXPECT_EQ(sim.record("in", 0).failures[0].cause, "failed in out[3]: too soon");
    EXPECT_GE(sim.record("in", 0).failures[0].time, Scheduler::start + 500ms);
  });
}

TEST(Tracking, FailuresInSeveralBranchesGiveOneVerdictForEachEmit) {
  for_each_seed(15, [](std::uint64_t seed) {
    topology::Plan plan = diamond(shuffle);
    plan.max_attempts = 1000;
    Simulation sim(plan, seed);
    sim.spout("in").resend = static_cast<Resend>(seed % 3);
    sim.bolt("join").join = 3;
    for (const char* bolt : {"left", "right", "join", "out"}) {
      sim.bolt(bolt).on_input = [&](const Visit&) {
        if (sim.random().one_in(12)) throw std::runtime_error("bad luck");
      };
    }
    ASSERT_TRUE(sim.completes());
    const control::Counts spout = sim.cluster().counts("in");
    EXPECT_GT(spout.failed, 0);
    EXPECT_EQ(spout.acked, 300);
    EXPECT_EQ(spout.emitted, spout.acked + spout.failed);
    EXPECT_TRUE(sim.ledger().letters().empty());
  });
}

TEST(Tracking, PoisonIsStoredAfterItsLastAttemptAndOnlyThenAcked) {
  for_each_seed(6, [](std::uint64_t seed) {
    Simulation sim(chain(), seed);
    sim.spout("in").resend = static_cast<Resend>(seed % 3);
    std::uint32_t attempts = 0;
    sim.bolt("out").on_input = [&](const Visit& visit) {
      if (visit.number() == 42) throw std::runtime_error(fmt::format("attempt {}", ++attempts));
    };
    ASSERT_TRUE(sim.completes());
    ASSERT_EQ(sim.ledger().letters().size(), 1);
    const storage::DeadLetter& letter = sim.ledger().letters().front();
    EXPECT_EQ(letter.component, "out");
    EXPECT_EQ(letter.reason, "failed in out[3]: attempt 10");
    EXPECT_EQ(letter.attempts, 10);
    EXPECT_EQ(letter.source["record"], letter.tuple["record"]);
    EXPECT_EQ(sim.cluster().counts("in").failed, 9);
  });
}

TEST(Tracking, ARejectedTupleIsStoredAtOnceAndOnlyThenAcked) {
  for_each_seed(10, [](std::uint64_t seed) {
    Simulation sim(diamond(shuffle), seed);
    sim.bolt("left").on_input = [](const Visit& visit) {
      if (visit.number() % 10 == 0) throw Reject("round");
    };
    ASSERT_TRUE(sim.completes());
    EXPECT_EQ(sim.ledger().failures(), 0);
    EXPECT_EQ(sim.ledger().letters().size(), 30);
    for (const storage::DeadLetter& letter : sim.ledger().letters()) EXPECT_EQ(letter.attempts, 1);
  });
}

TEST(Tracking, ARejectedChildOfManyRootsIsStoredBeforeAnyIsAcked) {
  for_each_seed(10, [](std::uint64_t seed) {
    Simulation sim(chain(), seed);
    sim.bolt("mid").join = 5;
    sim.bolt("out").on_input = [](const Visit&) { throw Reject("never"); };
    ASSERT_TRUE(sim.completes());
    EXPECT_EQ(sim.ledger().failures(), 0);
    EXPECT_EQ(sim.ledger().letters().size(), sim.stories("out")[0].inputs);
  });
}

TEST(Tracking, ALetterThatAReplayBringsAgainKeepsItsIdentity) {
  for_each_seed(5, [](std::uint64_t seed) {
    Simulation sim(PlanBuilder(2, 1).spout("in").bolt("a").bolt("b").edge("in", "a").edge("in", "b").build(),
                   seed);
    sim.spout("in") = {.records = 1, .resend = Resend::engine};
    sim.bolt("a").on_input = [](const Visit&) { throw Reject("never"); };
    sim.bolt("b").forgets = [&](const Visit&) { return sim.elapsed() < 1s; };
    ASSERT_TRUE(sim.completes());
    ASSERT_EQ(sim.ledger().letters().size(), 2);
    EXPECT_EQ(sim.ledger().letters()[0].identity, sim.ledger().letters()[1].identity);
  });
}

TEST(Tracking, AThousandDeadLettersInARowStopTheRunWithAllOfThemStored) {
  for_each_seed(4, [](std::uint64_t seed) {
    Simulation sim(chain(seed % 2), seed);
    sim.spout("in").records = 5000;
    sim.bolt("out").on_input = [](const Visit&) { throw Reject("never"); };
    EXPECT_THAT(sim.ends().message(), HasSubstr("1000 dead letters in a row at out[3]"));
    EXPECT_EQ(sim.ledger().letters().size(), 1000);
  });
}

}  // namespace
}  // namespace gale::sim
