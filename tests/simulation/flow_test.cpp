// Credit: topologies make progress in bounded memory, and shuffles favour whoever has room.
#include <gmock/gmock.h>

#include <gale/errors.hpp>

#include "simulation/simulator/simulation.hpp"
#include "transport/channel.hpp"

namespace gale::sim {
namespace {

constexpr std::size_t kib = 1024;
constexpr std::size_t mib = kib * kib;

topology::Plan fan(std::uint32_t ackers, std::uint32_t executors, std::uint32_t tasks = 0,
                   topology::GroupingType grouping = shuffle) {
  return PlanBuilder(2, ackers).spout("in").bolt("out", executors, tasks).edge("in", "out", grouping).build();
}

void take(Simulation& sim, const std::string& bolt, Duration each) {
  sim.bolt(bolt).on_input = [&sim, each](const Visit&) { sim.scheduler().spend(each); };
}

// Odd seeds run without tracking, where only credit holds a spout back.
std::uint32_t ackers_for(std::uint64_t seed) { return seed % 2 == 0 ? 1 : 0; }

TEST(BoundedMemory, WithOneBatchOfCredit) {
  for_each_seed(4, [](std::uint64_t seed) {
    Simulation sim(fan(ackers_for(seed), 1), seed);
    sim.spout("in").payload = 64 * kib;
    take(sim, "out", 1s);  // So its window is a tenth of one tuple.
    EXPECT_TRUE(sim.completes_undisturbed());
    // One on its way, one that blocks the spout, and one more when the wait has turned out long.
    EXPECT_LE(sim.ledger().most_bytes_in_flight(), 3 * 64 * kib);
  });
}

TEST(BoundedMemory, WithMoreTasksThanExecutors) {
  for_each_seed(6, [](std::uint64_t seed) {
    Simulation sim(PlanBuilder(2, ackers_for(seed))
                       .spout("in", 1, 4)
                       .bolt("mid", 2, 9)
                       .bolt("out", 1, 5)
                       .edge("in", "mid", fields)
                       .edge("mid", "out", seed % 3 == 0 ? all : shuffle)
                       .build(),
                   seed);
    sim.spout("in") = {.records = 1500, .payload = 4 * kib};
    take(sim, "out", 200us);
    EXPECT_TRUE(sim.completes_undisturbed());
    // Four channels with a window and a batch each, and an open batch in each of 19 lanes. The
    // ledger counts a published tuple once for each of its five tasks.
    EXPECT_LE(sim.ledger().most_bytes_in_flight(),
              (4 * (512 + 100) * kib) + (19 * 100 * kib) + (seed % 3 == 0 ? 2 * mib : 0));
  });
}

TEST(BoundedMemory, WithTuplesOf16MiB) {
  for_each_seed(2, [](std::uint64_t seed) {
    Simulation sim(PlanBuilder(2, ackers_for(seed))
                       .spout("in")
                       .bolt("mid")
                       .bolt("out")
                       .edge("in", "mid")
                       .edge("mid", "out")
                       .build(),
                   seed);
    sim.spout("in") = {.records = 10, .payload = (16 * mib) - 32};
    take(sim, "out", 1s);
    EXPECT_TRUE(sim.completes_undisturbed());
    EXPECT_LE(sim.ledger().most_bytes_in_flight(), 2 * 3 * 16 * mib);  // Three for each hop, as above.
  });
}

TEST(BoundedMemory, WithAFinishedSpoutBesideABusyOne) {
  for_each_seed(4, [](std::uint64_t seed) {
    Simulation sim(PlanBuilder(3, ackers_for(seed))
                       .spout("brief")
                       .spout("empty")
                       .spout("long")
                       .bolt("out")
                       .edge("brief", "out")
                       .edge("empty", "out")
                       .edge("long", "out")
                       .build(),
                   seed);
    sim.spout("brief").records = 1;
    sim.spout("empty").records = 0;
    sim.spout("long") = {.records = 4000, .payload = 4 * kib};
    take(sim, "out", 100us);
    EXPECT_TRUE(sim.completes_undisturbed());
    EXPECT_LE(sim.ledger().most_bytes_in_flight(), (512 + 3 * 100) * kib);
  });
}

topology::Plan amplifier(std::uint32_t ackers) {
  return PlanBuilder(2, ackers)
      .spout("in")
      .bolt("a")
      .bolt("b")
      .edge("in", "a")
      .edge("a", "b")
      .edge("b", "a")
      .build();
}

TEST(BoundedMemory, WithAnAmplifyingCycleThatEmptiesBeforeItTakesMore) {
  for_each_seed(4, [](std::uint64_t seed) {
    Simulation sim(amplifier(ackers_for(seed)), seed);
    sim.spout("in") = {.records = 300, .payload = 8 * kib, .budget = 40};  // 45 tuples each, 105 MiB in all.
    sim.bolt("b").fan_out = 2;
    take(sim, "a", 100us);
    EXPECT_TRUE(sim.completes_undisturbed());
    EXPECT_LE(sim.ledger().most_bytes_in_flight(), 16 * mib);
  });
}

TEST(BoundedMemory, WithACycleThatOutgrowsItsLimitAndFailsByName) {
  for_each_seed(2, [](std::uint64_t seed) {
    topology::Plan plan = amplifier(1);
    plan.max_attempts = 1;
    Simulation sim(plan, seed);
    sim.spout("in") = {.records = 1, .payload = mib, .budget = 500};  // 128 MiB in its last generation.
    sim.bolt("b").fan_out = 4;
    take(sim, "a", 10ms);
    ASSERT_TRUE(sim.completes());
    ASSERT_FALSE(sim.ledger().letters().empty());
    EXPECT_THAT(sim.ledger().letters().front().reason,
                testing::HasSubstr("the cycle from 'b' back to 'a' is past its limit of 64 MiB"));
    EXPECT_LE(sim.ledger().most_bytes_in_flight(), (64 + 5) * mib);
  });
}

/// in -> 1 -> 2 -> ... -> out
topology::Plan relays(std::uint32_t ackers, std::uint32_t hops, std::uint32_t executors) {
  PlanBuilder builder(2, ackers);
  std::string last = "in";
  builder.spout(last);
  for (std::uint32_t hop = 1; hop <= hops; ++hop) {
    const std::string id = hop == hops ? "out" : std::to_string(hop);
    builder.bolt(id, executors).edge(last, id);
    last = id;
  }
  return builder.build();
}

TEST(QueuedTime, StaysShortHoweverFarTheSlowBoltIsFromTheSpout) {
  for_each_seed(6, [](std::uint64_t seed) {
    Simulation sim(relays(ackers_for(seed), 8, std::array{1, 2, 3}[seed % 3]), seed);
    sim.spout("in") = {.records = 20'000, .payload = 50};
    take(sim, "out", 10ms);
    sim.after(3s, [&] { sim.cluster().stop(); });
    ASSERT_TRUE(sim.ends());
    EXPECT_LT(sim.elapsed(), 3s + (8 * 400ms));
  });
}

TEST(QueuedTime, LeavesRoomForFullBatchesAlongAChainOfFastBolts) {
  for_each_seed(3, [](std::uint64_t seed) {
    Simulation sim(relays(ackers_for(seed), 8, std::array{1, 2, 3}[seed % 3]), seed);
    sim.scheduler().keep_punctual();
    sim.spout("in") = {.records = 10'000, .payload = 8 * kib};  // Long enough for windows to settle.
    std::map<std::uint32_t, std::uint32_t> last_windows;        // By the executor that gave them.
    sim.network().tap([&](std::uint32_t, const wire::Frame& frame) {
      const wire::Header header = wire::header_of(frame.bytes);
      if (header.kind == wire::Kind::credit)
        last_windows[header.from] = wire::body_of(frame).get<wire::Credit>().window;
    });
    ASSERT_TRUE(sim.completes_undisturbed());
    EXPECT_GE(last_windows.size(), 7);  // The tap misses a hop within one worker.
    EXPECT_THAT(last_windows,
                testing::Each(testing::Pair(testing::_, testing::Ge(2 * transport::full_batch))));
  });
}

TEST(MaxSpoutPending, HoldsForEachTaskAndIsReached) {
  for_each_seed(10, [](std::uint64_t seed) {
    topology::Plan plan = PlanBuilder(2, 1).spout("in", 1, 3).bolt("out").edge("in", "out").build();
    component_in(plan, "in").max_pending = 7;
    Simulation sim(plan, seed);
    sim.bolt("out") = {.join = 1000, .join_for = 300ms};
    EXPECT_TRUE(sim.completes_undisturbed());
    for (const TaskStory& task : sim.stories("in")) EXPECT_EQ(task.most_pending, 7);
  });
}

TEST(MaxSpoutPending, DoesNotLoseWhatOneCallEmitsBeyondAllSlots) {
  for_each_seed(2, [](std::uint64_t seed) {
    Simulation sim(fan(1, 2), seed);
    constexpr std::uint32_t records = wire::max_slots + 5000;
    sim.spout("in") = {.records = records, .resend = static_cast<Resend>(seed % 2), .burst = records};
    bool failed = false;
    sim.bolt("out").on_input = [&](const Visit& visit) {
      if (visit.number() == records - 1 && !std::exchange(failed, true)) throw std::runtime_error("once");
    };
    EXPECT_TRUE(sim.completes());
    EXPECT_EQ(sim.stories("in")[0].most_pending, records);
    EXPECT_EQ(sim.cluster().counts("out").executed, records + 1);
  });
}

TEST(MaxSpoutPending, SendsWhatWaitsForASlotEvenIfThatAloneFillsTheByteLimit) {
  Simulation sim(fan(1, 1), 1);
  constexpr std::uint32_t records = wire::max_slots + 70;
  sim.spout("in") = {.records = records, .payload = mib, .payload_from = wire::max_slots, .burst = records};
  EXPECT_TRUE(sim.completes_undisturbed());
}

TEST(Shuffle, IsEvenToOnePercentAmongReceiversThatKeepUp) {
  for_each_seed(4, [](std::uint64_t seed) {
    Simulation sim(fan(ackers_for(seed), 3, 6), seed);
    sim.scheduler().keep_punctual();
    sim.spout("in") = {.records = 6000, .payload = 100};
    take(sim, "out", 1us);
    ASSERT_TRUE(sim.completes_undisturbed());
    for (const TaskStory& task : sim.stories("out")) EXPECT_NEAR(static_cast<double>(task.inputs), 1000, 10);
  });
}

TEST(Shuffle, KeepsEquallySlowReceiversWithinAWindowAndABatchOfEven) {
  for (const Duration each : {100us, 1000us, 10'000us}) {
    for_each_seed(2, [&](std::uint64_t seed) {
      Simulation sim(fan(ackers_for(seed), 3), seed);
      const auto share = static_cast<std::uint32_t>(2s / each);
      sim.spout("in") = {.records = 3 * share, .payload = 100};
      take(sim, "out", each);
      ASSERT_TRUE(sim.completes_undisturbed());
      for (const TaskStory& task : sim.stories("out")) {
        // A window is a tenth of a second of work, and a batch half of that.
        EXPECT_NEAR(static_cast<double>(task.inputs), share, static_cast<double>(150ms / each));
      }
    });
  }
}

TEST(Shuffle, GoesRoundASlowReceiver) {
  for_each_seed(4, [](std::uint64_t seed) {
    Simulation sim(fan(ackers_for(seed), 3), seed);
    sim.spout("in") = {.records = 9000, .payload = 100};
    sim.bolt("out").on_input = [&](const Visit& visit) {
      sim.scheduler().spend(visit.rank == 0 ? 10ms : 100us);
    };
    ASSERT_TRUE(sim.completes_undisturbed());
    EXPECT_LT(sim.stories("out")[0].inputs, 300);
    EXPECT_LT(sim.elapsed(), 3s);  // An even share would take it 30.
  });
}

TEST(Shuffle, GoesRoundAnUnavailableReceiver) {
  for_each_seed(4, [](std::uint64_t seed) {
    Simulation sim(fan(ackers_for(seed), 3), seed);
    sim.spout("in") = {.records = 9000, .payload = 100};
    sim.bolt("out").on_input = [&](const Visit& visit) {
      if (visit.rank == 0 && sim.elapsed() < 1min) throw Unavailable("away");
    };
    std::uint64_t done_meanwhile = 0;
    sim.after(5s, [&] { done_meanwhile = sim.cluster().counts("out").acked; });
    ASSERT_TRUE(sim.completes());
    EXPECT_GT(done_meanwhile, 8990);
    EXPECT_EQ(sim.ledger().unsettled(), 0);
  });
}

}  // namespace
}  // namespace gale::sim
