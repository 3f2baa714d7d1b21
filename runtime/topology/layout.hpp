// What follows from a plan: which executor runs each task and where, and which edges close cycles.
// Every process derives the same layout. It never changes, so any thread may read it.
#pragma once

#include <cstdint>
#include <ranges>
#include <string>
#include <vector>

#include "topology/plan.hpp"

namespace gale::topology {

using IndexRange = std::ranges::iota_view<std::uint32_t, std::uint32_t>;

struct Placement {
  std::uint32_t component = 0;
  std::uint32_t first_task = 0;
  std::uint32_t tasks = 0;
  std::uint32_t worker = 0;
  std::uint32_t head = 0;  ///< The executor whose thread runs it: itself, unless its bolt is fused.
};

/// All the edges from one component to another. They share channels, which keeps them in order.
struct Connection {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::vector<std::uint32_t> edges;
  bool in_cycle = false;
  /// Without the connections marked so, the topology has no cycle.
  bool closes_cycle = false;
  /// Its one edge has the `all` grouping, and goes by PUB/SUB.
  bool published = false;
  /// Each sending executor has the receiving one of its own rank in its thread, and sends the others only
  /// markers.
  bool fused = false;
  std::string_view why_unfused;
};

class Layout {
 public:
  explicit Layout(Plan plan);

  [[nodiscard]] const Plan& plan() const { return plan_; }

  /// Executors are numbered in the order of their tasks. Their threads are dealt to the workers in turn.
  [[nodiscard]] const std::vector<Placement>& executors() const { return executors_; }
  [[nodiscard]] IndexRange executors_of(std::uint32_t component) const;
  [[nodiscard]] std::uint32_t rank_of(std::uint32_t executor) const {
    return executor - executors_of(executors_.at(executor).component).front();
  }
  [[nodiscard]] std::uint32_t threads() const { return threads_; }
  /// The executors that a thread runs, each after its sender.
  [[nodiscard]] std::vector<std::uint32_t> chain_of(std::uint32_t head) const;
  [[nodiscard]] std::uint32_t executor_of(std::uint32_t task) const { return executor_of_task_.at(task - 1); }
  [[nodiscard]] const ComponentPlan& component_of(std::uint32_t task) const;
  /// The workers that run some of a component, ascending.
  [[nodiscard]] std::vector<std::uint32_t> workers_of(std::uint32_t component) const;

  /// A spout's trees are kept by its own worker's acker, if that worker has one.
  [[nodiscard]] std::uint32_t acker_of(std::uint32_t spout_task) const {
    return executors_[executor_of(spout_task)].worker % plan_.ackers;
  }

  /// Processes are nodes: first the workers, then the ackers.
  [[nodiscard]] std::uint32_t nodes() const { return plan_.workers + plan_.ackers; }
  [[nodiscard]] std::uint32_t node_of_acker(std::uint32_t acker) const { return plan_.workers + acker; }
  [[nodiscard]] bool is_worker(std::uint32_t node) const { return node < plan_.workers; }

  [[nodiscard]] const std::vector<Connection>& connections() const { return connections_; }
  /// How many components share a cycle with this one, itself included; 0 if it is in none.
  [[nodiscard]] std::uint32_t cycle_size(std::uint32_t component) const { return cycle_sizes_[component]; }

  [[nodiscard]] const StreamPlan& stream_of(std::uint32_t edge) const {
    return topology::stream_of(plan_, plan_.edges.at(edge));
  }
  /// The edge's place among its bolt's inputs.
  [[nodiscard]] std::uint32_t input_of(std::uint32_t edge) const { return input_of_edge_[edge]; }

  /// "split[3]"
  [[nodiscard]] std::string task_name(std::uint32_t task) const;
  /// "worker 0" or "acker 1"
  [[nodiscard]] std::string node_name(std::uint32_t node) const;

 private:
  void place_executors();
  void connect_components();
  void find_cycles();
  void fuse();
  void deal_threads();

  Plan plan_;
  std::vector<Placement> executors_;
  std::vector<std::uint32_t> executor_of_task_;
  std::vector<Connection> connections_;
  std::vector<std::uint32_t> input_of_edge_;
  std::vector<std::uint32_t> cycle_sizes_;
  std::vector<std::vector<std::uint32_t>> fused_to_;  ///< By component: the bolts that its threads run.
  std::uint32_t threads_ = 0;
};

}  // namespace gale::topology
