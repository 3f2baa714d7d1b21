// A whole topology on one thread, in simulated time: the real executors, switchboards, ackers and
// the director's logic, with scripted plugins and a ledger to judge them. One seed always gives one run.
//
//   Simulation sim(PlanBuilder(2, 1).spout("in").bolt("out").edge("in", "out").build(), seed);
//   sim.spout("in").records = 500;
//   sim.after(3ms, [&] { sim.cluster().kill(1); });
//   ASSERT_TRUE(sim.completes());
#pragma once

#include <gtest/gtest.h>

#include "simulation/simulator/cluster.hpp"
#include "simulation/simulator/plan_builder.hpp"
#include "simulation/simulator/plugins.hpp"
#include "simulation/simulator/seeds.hpp"

namespace gale::sim {

/// One may run at a time.
class Simulation {
 public:
  Simulation(topology::Plan plan, std::uint64_t seed);

  SpoutScript& spout(const std::string& id) { return stage_.spouts[id]; }
  BoltScript& bolt(const std::string& id) { return stage_.bolts[id]; }
  void after(Duration time, Scheduler::Event event) {
    scheduler_.at(scheduler_.now() + time, std::move(event));
  }

  /// Runs until the director says to exit. Fails if that never comes, if the topology was given up, or if
  /// the ledger objects to a verdict.
  testing::AssertionResult ends();
  /// The same, and the end was that of the input, with every record acked.
  testing::AssertionResult completes();
  /// The same, with no recovery or failure, and each delivery made and settled once.
  testing::AssertionResult completes_undisturbed();

  [[nodiscard]] const topology::Layout& layout() const { return layout_; }
  [[nodiscard]] Scheduler& scheduler() { return scheduler_; }
  [[nodiscard]] Random& random() { return scheduler_.random(); }
  [[nodiscard]] Cluster& cluster() { return cluster_; }
  [[nodiscard]] Network& network() { return cluster_.network(); }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

  [[nodiscard]] Duration elapsed() const { return scheduler_.now() - Scheduler::start; }
  /// By the rank of the task.
  [[nodiscard]] std::vector<TaskStory> stories(std::string_view component_id);
  /// Of the spout's first task.
  [[nodiscard]] const Record& record(std::string_view spout, std::uint32_t number) const;
  /// The worker of the component's first task.
  [[nodiscard]] std::uint32_t worker_of(std::string_view component_id) const;

 private:
  [[nodiscard]] const topology::ComponentPlan& component(std::string_view id) const;

  topology::Layout layout_;
  Scheduler scheduler_;
  Ledger ledger_;
  Disk disk_;
  Stage stage_;
  Cluster cluster_;
};

}  // namespace gale::sim
