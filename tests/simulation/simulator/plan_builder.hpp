// Makes plans without a topology file. Every stream has the same fields, and keys are on `record`.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "topology/layout.hpp"

namespace gale::sim {

using enum topology::GroupingType;

inline std::uint32_t index_of(const topology::Plan& plan, std::string_view component) {
  const auto found = std::ranges::find(plan.components, component, &topology::ComponentPlan::id);
  return static_cast<std::uint32_t>(found - plan.components.begin());
}

inline topology::ComponentPlan& component_in(topology::Plan& plan, std::string_view component) {
  return plan.components.at(index_of(plan, component));
}

class PlanBuilder {
 public:
  PlanBuilder(std::uint32_t workers, std::uint32_t ackers) : workers_(workers), ackers_(ackers) {}

  /// With 0 tasks, there is one for each executor.
  PlanBuilder& spout(const std::string& id, std::uint32_t executors = 1, std::uint32_t tasks = 0) {
    bolt(id, executors, tasks);
    components_[id].spout = true;
    return *this;
  }
  PlanBuilder& bolt(const std::string& id, std::uint32_t executors = 1, std::uint32_t tasks = 0) {
    components_[id] = {
        .id = id, .plugin = {.name = id}, .executors = executors, .tasks = std::max(tasks, executors)};
    stream_of(id, "default");
    return *this;
  }
  PlanBuilder& edge(const std::string& from, const std::string& to, topology::GroupingType grouping = shuffle,
                    const std::string& stream = "default") {
    edges_.push_back({from, stream_of(from, stream), to, grouping});
    return *this;
  }

  /// Workers and ackers are cut down to what there is work for.
  [[nodiscard]] topology::Plan build() const {
    topology::Plan plan{.name = "test"};
    std::uint32_t task = 1;
    for (const auto& [id, component] : components_) {
      plan.components.emplace_back(component).first_task = task;
      task += component.tasks;
    }
    for (const NamedEdge& edge : edges_) {
      plan.edges.push_back({index_of(plan, edge.from), edge.stream, index_of(plan, edge.to), edge.grouping});
      if (edge.grouping == fields || edge.grouping == partial_key) plan.edges.back().key = {1};
    }
    plan.workers = std::min(workers_, topology::Layout(plan).threads());
    plan.ackers = std::min(ackers_, plan.workers);
    if (plan.ackers == 0) plan.guarantee = topology::Guarantee::at_most_once;
    return plan;
  }

 private:
  struct NamedEdge {
    std::string from;
    std::uint32_t stream;
    std::string to;
    topology::GroupingType grouping;
  };

  std::uint32_t stream_of(const std::string& id, const std::string& name) {
    auto& streams = components_.at(id).streams;
    const auto index = static_cast<std::uint32_t>(
        std::ranges::find(streams, name, &topology::StreamPlan::name) - streams.begin());
    if (index == streams.size()) streams.push_back({name, {"serial", "record", "budget", "payload"}});
    return index;
  }

  std::uint32_t workers_;
  std::uint32_t ackers_;
  std::map<std::string, topology::ComponentPlan> components_;
  std::vector<NamedEdge> edges_;
};

/// `[a][b]` tells whether a path of one edge or more leads from component a to component b.
inline std::vector<std::vector<bool>> paths_of(const topology::Plan& plan) {
  const std::size_t count = plan.components.size();
  std::vector paths(count, std::vector<bool>(count));
  for (const topology::Edge& edge : plan.edges) paths[edge.from][edge.to] = true;
  for (std::size_t via = 0; via < count; ++via) {
    for (auto& from : paths) {
      for (std::size_t to = 0; to < count; ++to) from[to] = from[to] || (from[via] && paths[via][to]);
    }
  }
  return paths;
}

}  // namespace gale::sim
