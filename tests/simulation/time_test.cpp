// What time does and does not do: slowness and outages fail nothing, and timers keep their word.
#include <gmock/gmock.h>

#include <gale/errors.hpp>

#include "simulation/simulator/simulation.hpp"

namespace gale::sim {
namespace {

/// in[1] -> mid[2] -> out[3]. With one attempt, any that is used shows as a dead letter.
topology::Plan pipeline(Duration timeout, std::uint32_t max_attempts = 1) {
  topology::Plan plan =
      PlanBuilder(2, 1).spout("in").bolt("mid").bolt("out").edge("in", "mid").edge("mid", "out").build();
  plan.timeout = timeout;
  plan.max_attempts = max_attempts;
  return plan;
}

TEST(Slowness, OfA10msBoltOnFullBatchesCausesNoReplayOrRestart) {
  for_each_seed(3, [](std::uint64_t seed) {
    Simulation sim(pipeline(1s), seed);
    sim.spout("in") = {.records = 6000, .burst = 6000};
    sim.bolt("mid").on_input = [&](const Visit&) { sim.scheduler().spend(10ms); };
    std::size_t largest = 0;
    sim.network().tap(
        [&](std::uint32_t, const wire::Frame& frame) { largest = std::max(largest, frame.bytes.size()); });
    EXPECT_TRUE(sim.completes_undisturbed());
    EXPECT_GT(largest, 32 * 1024);
    EXPECT_GT(sim.elapsed(), 60s);
  });
}

TEST(Slowness, ThatSetsInAfterWindowsHaveGrownCausesNoReplayAndKeepsAcksFlowing) {
  for_each_seed(2, [](std::uint64_t seed) {
    Simulation sim(pipeline(1s), seed);
    sim.spout("in").records = 30'000;
    std::uint64_t queued = 0;
    std::uint64_t acked_a_second_later = 0;
    sim.bolt("out").on_input = [&](const Visit& visit) {
      if (visit.number() >= 24'000) sim.scheduler().spend(10ms);
      if (visit.number() != 24'000) return;
      sim.after(1s, [&] {
        queued = sim.cluster().counts("mid").emitted - sim.cluster().counts("out").executed;
        acked_a_second_later = sim.cluster().counts("in").acked;
      });
    };
    EXPECT_TRUE(sim.completes_undisturbed());
    EXPECT_GT(queued, 1000);  // Ten timeouts' worth.
    EXPECT_GT(acked_a_second_later, 24'050);
  });
}

TEST(Slowness, OfOneRowForTheWholeTimeoutIsAStuckCall) {
  for (const Duration row : {900ms, 1200ms}) {
    Simulation sim(pipeline(1s), 1);
    sim.spout("in").records = 5;
    sim.bolt("out").on_input = [&](const Visit&) { sim.scheduler().spend(row); };
    ASSERT_TRUE(sim.completes());
    EXPECT_EQ(sim.cluster().had_stuck_call(), row > 1s);
  }
}

TEST(Outage, OfASinkForTwentyTimeoutsUsesNoAttempt) {
  for_each_seed(5, [](std::uint64_t seed) {
    Simulation sim(pipeline(30s), seed);
    sim.spout("in") = {.records = 3000, .payload = 1000};
    std::size_t refusals = 0;
    sim.bolt("mid").join = seed % 2 == 0 ? 3 : 0;
    sim.bolt("out").on_input = [&](const Visit& visit) {
      if (visit.number() < 100 || sim.elapsed() > 20 * 30s) return;
      ++refusals;
      throw Unavailable("away");
    };
    ASSERT_TRUE(sim.completes());
    EXPECT_EQ(sim.ledger().failures() + sim.ledger().letters().size() + sim.cluster().recoveries(), 0);
    EXPECT_EQ(sim.ledger().repeats(), refusals);
    EXPECT_LT(refusals, 400);
    EXPECT_LT(sim.elapsed(), (20 * 30s) + 5s);
  });
}

TEST(Outage, StopsTheClocksOfHeldTuples) {
  for_each_seed(5, [](std::uint64_t seed) {
    Simulation sim(pipeline(5s, 2), seed);
    sim.spout("in") = {.records = 2, .gap = 2s};
    sim.bolt("out").forgets = [&](const Visit&) { return sim.elapsed() < 1s; };
    Time back;
    sim.bolt("out").on_input = [&](const Visit& visit) {
      if (visit.number() != 1) return;
      if (sim.elapsed() < 100s) throw Unavailable("away");
      back = sim.scheduler().now();
    };
    ASSERT_TRUE(sim.completes());
    ASSERT_EQ(sim.ledger().failures(), 1);
    // It had been held for two of its five seconds.
    EXPECT_GT(sim.record("in", 0).failures[0].time, back + 2800ms);
    EXPECT_LT(sim.record("in", 0).failures[0].time, back + 4s);
  });
}

TEST(Timeout, FailsAHeldTupleWithinASecondAndNeverSooner) {
  for_each_seed(10, [](std::uint64_t seed) {
    Simulation sim(pipeline(3s, 2), seed);
    sim.spout("in") = {.records = 20, .gap = sim.random().up_to(seed % 2 == 0 ? 300ms : 8s)};
    std::map<std::uint32_t, Time> held_at;
    sim.bolt("out").forgets = [&](const Visit& visit) {
      return held_at.emplace(visit.number(), sim.scheduler().now()).second;
    };
    ASSERT_TRUE(sim.completes());
    ASSERT_EQ(sim.ledger().failures(), 20);
    for (const auto& [number, time] : held_at) {
      const Record::Failure& failure = sim.record("in", number).failures.at(0);
      EXPECT_GE(failure.time, time + 3s);
      EXPECT_LE(failure.time, time + 4s);
      EXPECT_EQ(failure.cause, "timed out in out[3] after 3s");
    }
  });
}

TEST(Timeout, OnTheLastAttemptMakesADeadLetter) {
  Simulation sim(pipeline(1s, 3), 1);
  sim.bolt("out").forgets = [](const Visit& visit) { return visit.number() == 7; };
  ASSERT_TRUE(sim.completes());
  EXPECT_EQ(sim.ledger().failures(), 2);
  ASSERT_EQ(sim.ledger().letters().size(), 1);
  EXPECT_EQ(sim.ledger().letters()[0].reason, "timed out in out[3] after 1s");
}

void expect_doubling(const std::vector<Time>& attempts) {
  ASSERT_EQ(attempts.size(), 10);
  for (std::size_t i = 1; i < attempts.size(); ++i) {
    const Duration pause = 1ms * (1 << (i - 1));
    EXPECT_GE(attempts[i] - attempts[i - 1], pause);
    EXPECT_LT(attempts[i] - attempts[i - 1], pause + 900us);
  }
}

TEST(Backoff, DoublesFromOneMillisecondWhoeverResends) {
  for_each_seed(3, [](std::uint64_t seed) {
    Simulation sim(pipeline(30s, 10), seed);
    sim.scheduler().keep_punctual();
    sim.spout("in") = {.records = 1, .resend = static_cast<Resend>(seed % 3)};
    std::vector<Time> attempts;
    sim.bolt("out").on_input = [&](const Visit&) {
      attempts.push_back(sim.scheduler().now());
      throw std::runtime_error("poison");
    };
    ASSERT_TRUE(sim.completes());
    expect_doubling(attempts);
  });
}

TEST(Backoff, DoublesAtTheBoltForATupleThatNoSpoutWouldResend) {
  Simulation sim(pipeline(30s, 10), 1);
  sim.scheduler().keep_punctual();
  sim.spout("in").records = 0;
  sim.bolt("mid").emits_on_finish = true;
  std::vector<Time> attempts;
  sim.bolt("out").on_input = [&](const Visit&) {
    attempts.push_back(sim.scheduler().now());
    throw std::runtime_error("poison");
  };
  ASSERT_TRUE(sim.completes());
  expect_doubling(attempts);
  ASSERT_EQ(sim.ledger().letters().size(), 1);
  EXPECT_EQ(sim.ledger().letters()[0].attempts, 10);
}

TEST(Ticks, ReachEveryTaskEachPeriodWithoutDriftWhetherIdleOrBusy) {
  for_each_seed(4, [](std::uint64_t seed) {
    topology::Plan plan = PlanBuilder(2, 1).spout("in").bolt("out", 2, 3).edge("in", "out").build();
    component_in(plan, "out").tick = 2s;
    Simulation sim(plan, seed);
    sim.scheduler().keep_punctual();
    sim.spout("in") = {.records = seed % 2 == 0 ? 0U : 2000U, .open_for = 21s};
    sim.bolt("out").on_input = [&](const Visit&) { sim.scheduler().spend(10ms); };
    ASSERT_TRUE(sim.completes_undisturbed());
    for (const TaskStory& task : sim.stories("out")) {
      ASSERT_EQ(task.ticks.size(), 10);
      for (std::size_t i = 0; i < task.ticks.size(); ++i) {
        const Time due = Scheduler::start + (2s * (i + 1));
        EXPECT_GE(task.ticks[i], due);
        EXPECT_LT(task.ticks[i], due + 50ms);
      }
    }
  });
}

}  // namespace
}  // namespace gale::sim
