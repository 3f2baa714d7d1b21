// Random topologies, cycles included: how they end, and how they bear random faults.
#include <gale/errors.hpp>

#include "simulation/simulator/random_plan.hpp"
#include "simulation/simulator/simulation.hpp"

namespace gale::sim {
namespace {

topology::Plan plan_for(std::uint64_t seed, bool tracked) {
  Random random(~seed);
  topology::Plan plan = random_plan(random, tracked);
  plan.timeout = 2s;
  plan.max_attempts = random.between(1, 6);
  for (topology::ComponentPlan& component : plan.components) {
    if (random.one_in(3)) component.max_pending = random.between(1, 8);
    if (random.one_in(4)) component.tick = 50ms;
  }
  return plan;
}

void improvise(Simulation& sim) {
  Random& random = sim.random();
  for (const topology::ComponentPlan& component : sim.layout().plan().components) {
    if (component.spout) {
      sim.spout(component.id) = {.records = random.below(20),
                                 .resend = static_cast<Resend>(random.below(3)),
                                 .payload = random.one_in(4) ? random.below(20'000) : 0,
                                 .budget = random.between(1, 25),
                                 .burst = random.between(1, 4),
                                 .as_rows = random.one_in(2),
                                 .gap = random.one_in(2) ? random.up_to(10ms) : 0s};
    } else {
      sim.bolt(component.id) = {.fan_out = random.between(1, 2),
                                .as_rows = random.one_in(2),
                                .join = random.one_in(3) ? random.between(1, 5) : 0};
    }
  }
}

/// Its bolts fail, reject, pause, dawdle and forget now and then.
void make_moody(Simulation& sim) {
  for (const topology::ComponentPlan& component : sim.layout().plan().components) {
    if (component.spout || sim.random().one_in(2)) continue;
    sim.bolt(component.id).on_input = [&](const Visit&) {
      switch (sim.random().below(60)) {
        case 0: throw std::runtime_error("bad luck");
        case 1: throw Reject("unfit");
        case 2: throw Unavailable("away");
        case 3: sim.scheduler().spend(sim.random().up_to(30ms)); break;
        default: break;
      }
    };
    sim.bolt(component.id).forgets = [&](const Visit&) { return sim.random().one_in(300); };
  }
}

void make_accidents(Simulation& sim) {
  Random& random = sim.random();
  for (std::uint32_t faults = random.below(5); faults > 0; --faults) {
    const auto harm = static_cast<Harm>(random.below(5));
    Fault fault{
        .harm = harm, .after = random.below(30), .delay = harm == Harm::delay ? random.up_to(8s) : 0s};
    if (!random.one_in(4)) fault.kind = static_cast<wire::Kind>(random.between(2, 9));
    sim.network().inject(fault);
  }
  for (std::uint32_t deaths = random.below(4); deaths > 0; --deaths) {
    sim.after(random.up_to(random.one_in(2) ? 30ms : 300ms),
              [&] { sim.cluster().kill(sim.random().below(sim.layout().nodes())); });
  }
}

void for_each_bolt_task(Simulation& sim, const std::function<void(std::uint32_t, const TaskStory&)>& visit) {
  const auto& components = sim.layout().plan().components;
  for (std::uint32_t index = 0; index < components.size(); ++index) {
    if (components[index].spout) continue;
    for (const TaskStory& task : sim.stories(components[index].id)) visit(index, task);
  }
}

void expect_finish_after_last_input(Simulation& sim) {
  for_each_bolt_task(sim, [](std::uint32_t, const TaskStory& task) {
    ASSERT_FALSE(task.finishes.empty());
    EXPECT_GT(task.finishes.back(), task.last_input);
    EXPECT_TRUE(task.stops.empty());
  });
}

void expect_upstream_first(Simulation& sim) {
  const auto paths = paths_of(sim.layout().plan());
  for_each_bolt_task(sim, [&](std::uint32_t from, const TaskStory& upstream) {
    EXPECT_TRUE(paths[from][from] || upstream.finishes.size() == 1);
    for_each_bolt_task(sim, [&](std::uint32_t to, const TaskStory& downstream) {
      if (!paths[from][to] || paths[to][from]) return;
      EXPECT_LT(upstream.finishes.back(), downstream.finishes.front());
    });
  });
}

void expect_orderly_end(std::uint64_t seed, bool tracked) {
  Simulation sim(plan_for(seed, tracked), seed);
  improvise(sim);
  for (const topology::ComponentPlan& component : sim.layout().plan().components) {
    sim.bolt(component.id).emits_on_finish = sim.random().one_in(2);
  }
  ASSERT_TRUE(sim.completes_undisturbed());
  ASSERT_NO_FATAL_FAILURE(expect_finish_after_last_input(sim));
  expect_upstream_first(sim);
}

TEST(EndOfInput, LosesNothingAndFinishesUpstreamFirstWhenTracked) {
  for_each_seed(150, [](std::uint64_t seed) { expect_orderly_end(seed, true); });
}

TEST(EndOfInput, LosesNothingAndFinishesUpstreamFirstWhenUntracked) {
  for_each_seed(150, [](std::uint64_t seed) { expect_orderly_end(seed, false); });
}

TEST(EndOfInput, FlushesBoltsThatWouldWaitForMore) {
  for_each_seed(50, [](std::uint64_t seed) {
    topology::Plan plan = plan_for(seed, true);
    for (topology::ComponentPlan& component : plan.components) component.max_pending = 1000;
    Simulation sim(plan, seed);
    improvise(sim);
    for (const topology::ComponentPlan& component : plan.components) {
      sim.bolt(component.id) = {.join = 100'000, .join_for = 1h};
    }
    EXPECT_TRUE(sim.completes_undisturbed());
  });
}

TEST(Stop, DrainsWhatWasReadAndFinishesNothing) {
  for_each_seed(100, [](std::uint64_t seed) {
    Simulation sim(plan_for(seed, seed % 2 == 0), seed);
    improvise(sim);
    for (const topology::ComponentPlan& component : sim.layout().plan().components) {
      sim.spout(component.id).open_for = 1h;
    }
    sim.after(sim.random().up_to(50ms), [&] { sim.cluster().stop(); });
    ASSERT_TRUE(sim.ends());
    EXPECT_FALSE(sim.cluster().is_complete());
    EXPECT_EQ(sim.ledger().unsettled(), 0);
    for (const auto& [id, record] : sim.ledger().records) EXPECT_EQ(record.acked, !record.emits.empty());
    for_each_bolt_task(sim, [](std::uint32_t, const TaskStory& task) {
      EXPECT_TRUE(task.finishes.empty());
      ASSERT_FALSE(task.stops.empty());
      EXPECT_GT(task.stops.back(), task.last_input);
    });
  });
}

TEST(Stop, ThatKeepsAFailedRecordFromBeingResentIsNotTheEndOfInput) {
  Simulation sim(PlanBuilder(1, 1).spout("in").bolt("out").edge("in", "out").build(), 1);
  sim.spout("in") = {.records = 1, .resend = Resend::in_next};
  sim.bolt("out").forgets = [](const Visit&) { return true; };
  sim.after(1s, [&] { sim.cluster().stop(); });
  ASSERT_TRUE(sim.ends());
  ASSERT_FALSE(sim.record("in", 0).acked);
  EXPECT_FALSE(sim.cluster().is_complete());
  EXPECT_TRUE(sim.stories("out")[0].finishes.empty());
}

TEST(RandomFaults, NeverBringAFalseAckALossOrAHang) {
  for_each_seed(400, [](std::uint64_t seed) {
    Simulation sim(plan_for(seed, true), seed);
    improvise(sim);
    make_moody(sim);
    make_accidents(sim);
    ASSERT_TRUE(sim.completes());
    expect_finish_after_last_input(sim);
  });
}

TEST(RandomFaults, NeverHangAnUntrackedRun) {
  for_each_seed(100, [](std::uint64_t seed) {
    Simulation sim(plan_for(seed, false), seed);
    improvise(sim);
    make_moody(sim);
    make_accidents(sim);
    EXPECT_TRUE(sim.completes());
  });
}

TEST(RandomFaults, NeverMakeAStoppedRunPassForComplete) {
  for_each_seed(150, [](std::uint64_t seed) {
    Simulation sim(plan_for(seed, true), seed);
    improvise(sim);
    make_moody(sim);
    make_accidents(sim);
    sim.after(sim.random().up_to(300ms), [&] { sim.cluster().stop(); });
    ASSERT_TRUE(sim.ends());
    if (sim.cluster().is_complete()) {
      EXPECT_TRUE(sim.completes());
    }
  });
}

TEST(Seed, AloneDecidesARun) {
  const auto outcome = [](std::uint64_t seed) {
    Simulation sim(plan_for(7, true), seed);
    improvise(sim);
    make_moody(sim);
    make_accidents(sim);
    EXPECT_TRUE(sim.completes());
    return std::pair(sim.elapsed().count(), sim.random().bits());
  };
  EXPECT_EQ(outcome(1), outcome(1));
  EXPECT_NE(outcome(1), outcome(2));
}

}  // namespace
}  // namespace gale::sim
