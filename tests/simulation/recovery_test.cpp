// Deaths and damaged links: each is noticed, nothing is falsely acked, and the run still completes.
#include <gmock/gmock.h>

#include <array>
#include <gale/errors.hpp>

#include "simulation/simulator/simulation.hpp"

namespace gale::sim {
namespace {

/// Each executor has its own worker, so all kinds of frame cross the network.
topology::Plan spread_out() {
  return PlanBuilder(5, 1)
      .spout("in")
      .bolt("mid", 2, 3)
      .bolt("out", 2, 3)
      .edge("in", "mid")
      .edge("mid", "out", all)
      .build();
}

/// Holds back frames of every kind, and counts those that arrive in a later incarnation.
void delay_old_frames(Simulation& sim, std::size_t& late) {
  using enum wire::Kind;
  for (const wire::Kind kind : {batch, credit, inits, acks, completed}) {
    sim.network().inject({Harm::delay, kind, false, sim.random().below(5), 500ms + sim.random().up_to(1s)});
  }
  sim.network().tap([&](std::uint32_t, const wire::Frame& frame) {
    const control::Directive& now = sim.cluster().directive();
    if (now.phase == control::Phase::run && wire::header_of(frame.bytes).incarnation < now.incarnation)
      ++late;
  });
}

void expect_recovery_despite_old_frames(bool kill_spout, bool kill_acker) {
  for_each_seed(20, [&](std::uint64_t seed) {
    Simulation sim(spread_out(), seed);
    // It is still sending when the old frames come, with the same slots and generations as theirs.
    sim.spout("in") = {.records = 100, .resend = static_cast<Resend>(seed % 3), .gap = 20ms};
    sim.bolt("out") = {.join = 50, .join_for = 100ms};
    std::size_t late = 0;
    delay_old_frames(sim, late);
    if (kill_spout)
      sim.after(200ms + sim.random().up_to(50ms), [&] { sim.cluster().kill(sim.worker_of("in")); });
    if (kill_acker) {
      sim.after(200ms + sim.random().up_to(50ms), [&] { sim.cluster().kill(sim.layout().node_of_acker(0)); });
    }
    EXPECT_TRUE(sim.completes());
    EXPECT_GE(sim.cluster().recoveries(), 1);
    EXPECT_GT(late, 0);
    EXPECT_THAT(sim.cluster().broken_links(), testing::IsEmpty());
  });
}

TEST(Restart, OfASpoutsWorkerWhileOldFramesAreDelayedGivesNoFalseAckOrHang) {
  expect_recovery_despite_old_frames(true, false);
}

TEST(Restart, OfAnAckerWhileOldFramesAreDelayedGivesNoFalseAckOrHang) {
  expect_recovery_despite_old_frames(false, true);
}

TEST(Restart, OfASpoutsWorkerAndItsAckerWhileOldFramesAreDelayedGivesNoFalseAckOrHang) {
  expect_recovery_despite_old_frames(true, true);
}

TEST(Restart, IsNotWaitedOutAndUsesNoAttempt) {
  for_each_seed(5, [](std::uint64_t seed) {
    topology::Plan plan = spread_out();
    plan.max_attempts = 2;
    Simulation sim(plan, seed);
    sim.spout("in").records = 1;
    sim.bolt("mid").forgets = [&](const Visit&) { return sim.elapsed() < 5s; };
    bool failed = false;
    sim.bolt("mid").on_input = [&](const Visit&) {
      if (sim.elapsed() >= 5s && !std::exchange(failed, true))
        throw std::runtime_error("its first real failure");
    };
    for (const Duration time : {1s, 2s, 3s, 4s, 5s}) sim.after(time, [&] { sim.cluster().kill(1); });
    ASSERT_TRUE(sim.completes());
    EXPECT_TRUE(sim.ledger().letters().empty());
    const Record& record = sim.record("in", 0);
    ASSERT_EQ(record.failures.size(), 6);
    EXPECT_EQ(record.failures[0].cause, "lost with worker 1");
    EXPECT_LT(record.failures[0].time, Scheduler::start + 1200ms);
  });
}

TEST(Restart, WithoutTrackingLosesTuplesButStillEnds) {
  for_each_seed(10, [](std::uint64_t seed) {
    topology::Plan plan = spread_out();
    plan.ackers = 0;
    plan.guarantee = topology::Guarantee::at_most_once;
    Simulation sim(plan, seed);
    sim.spout("in").gap = 5ms;
    sim.after(200ms, [&] { sim.cluster().kill(sim.random().between(1, 4)); });
    EXPECT_TRUE(sim.completes());
    EXPECT_EQ(sim.cluster().recoveries(), 1);
    EXPECT_EQ(sim.ledger().repeats(), 0);
  });
}

TEST(Restart, ThatMayHaveLostWhatFinishingEmittedFailsTheRun) {
  Simulation sim(spread_out(), 1);
  sim.bolt("mid").emits_on_finish = true;
  sim.bolt("out").forgets = [](const Visit& visit) { return visit.record == 0; };
  sim.after(5s, [&] { sim.cluster().kill(sim.worker_of("out")); });
  EXPECT_THAT(sim.ends().message(),
              testing::HasSubstr("what 'mid' emitted at the end of its input may have been lost"));
}

struct Victim {
  const char* name;
  wire::Kind kind;
  bool published;
  std::uint32_t sent;  ///< A run has at least this many such frames.
};

constexpr std::array victims{Victim{"Data", wire::Kind::batch, false, 20},
                             Victim{"PublishedData", wire::Kind::batch, true, 20},
                             Victim{"Marker", wire::Kind::marker, false, 12},
                             Victim{"PublishedMarker", wire::Kind::marker, true, 8},
                             Victim{"Credit", wire::Kind::credit, false, 6},
                             Victim{"Init", wire::Kind::inits, false, 10},
                             Victim{"Ack", wire::Kind::acks, false, 20},
                             Victim{"Verdict", wire::Kind::completed, false, 5},
                             Victim{"Failure", wire::Kind::failure, false, 10},
                             Victim{"Letter", wire::Kind::letter, false, 4},
                             Victim{"Heartbeat", wire::Kind::heartbeat, false, 20}};

class DamagedLink : public testing::TestWithParam<std::tuple<std::size_t, Harm>> {};

TEST_P(DamagedLink, IsDetectedAndNothingIsLost) {
  for_each_seed(8, [](std::uint64_t seed) {
    const Victim& victim = victims.at(std::get<0>(GetParam()));
    Simulation sim(spread_out(), seed);
    // The run outlasts the silence that shows a cut, even if the frame turns out not to be needed.
    sim.spout("in") = {.records = 30, .resend = static_cast<Resend>(seed % 3), .gap = 10ms, .open_for = 10s};
    sim.bolt("mid").on_input = [](const Visit& visit) {
      if (visit.number() == 3) throw std::runtime_error("poison");
      if (visit.number() % 10 == 5) throw Reject("unfit");
    };
    // The first seed takes the last such frame that every run has.
    const std::uint32_t after = seed == 1 ? victim.sent - 1 : sim.random().below(victim.sent);
    sim.network().inject({std::get<1>(GetParam()), victim.kind, victim.published, after});
    ASSERT_TRUE(sim.completes());
    EXPECT_EQ(sim.network().pending_faults(), 0);
    EXPECT_THAT(sim.cluster().broken_links(), testing::Contains(testing::StartsWith("the link from ")));
  });
}

std::string name_of_damage(const testing::TestParamInfo<DamagedLink::ParamType>& damage) {
  static constexpr std::array harms{"Delayed", "Dropped", "Repeated", "Truncated", "CutOffWithAllBehindIt"};
  const auto [victim, harm] = damage.param;
  return std::string(victims.at(victim).name) + harms.at(static_cast<std::size_t>(harm));
}

INSTANTIATE_TEST_SUITE_P(Frames, DamagedLink,
                         testing::Combine(testing::Range<std::size_t>(0, victims.size()),
                                          testing::Values(Harm::drop, Harm::repeat, Harm::truncate,
                                                          Harm::cut)),
                         name_of_damage);

TEST(SlowLink, ThatStallsForLessThanItsSilenceAllowsBreaksNothing) {
  for_each_seed(10, [](std::uint64_t seed) {
    Simulation sim(spread_out(), seed);
    sim.network().inject({.harm = Harm::delay, .after = sim.random().below(20), .delay = 3s});
    EXPECT_TRUE(sim.completes_undisturbed());
    EXPECT_EQ(sim.network().pending_faults(), 0);
  });
}

}  // namespace
}  // namespace gale::sim
