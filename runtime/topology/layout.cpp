#include "topology/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace gale::topology {
namespace {

using Neighbours = std::vector<std::vector<std::uint32_t>>;

/// Appends to `finished`, depth first, each unseen component that `start` leads to.
void walk(const Neighbours& next, std::uint32_t start, std::vector<bool>& seen,
          std::vector<std::uint32_t>& finished) {
  if (seen[start]) return;
  seen[start] = true;
  for (const std::uint32_t component : next[start]) walk(next, component, seen, finished);
  finished.push_back(start);
}

}  // namespace

Layout::Layout(Plan plan) : plan_(std::move(plan)) {
  place_executors();
  connect_components();
  find_cycles();
  fuse();
  deal_threads();
  for (Connection& connection : connections_) {
    connection.published = connection.edges.size() == 1 && !connection.closes_cycle &&
                           plan_.edges[connection.edges.front()].grouping == GroupingType::all;
  }
}

void Layout::place_executors() {
  for (std::uint32_t index = 0; index < plan_.components.size(); ++index) {
    const ComponentPlan& component = plan_.components[index];
    std::uint32_t task = component.first_task;
    for (std::uint32_t rank = 0; rank < component.executors; ++rank) {
      const auto executor = static_cast<std::uint32_t>(executors_.size());
      const std::uint32_t tasks = (component.tasks + component.executors - 1 - rank) / component.executors;
      executors_.push_back({index, task, tasks, 0, executor});
      executor_of_task_.insert(executor_of_task_.end(), tasks, executor);
      task += tasks;
    }
  }
}

void Layout::connect_components() {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::uint32_t>> edges_between;
  std::vector<std::uint32_t> inputs(plan_.components.size());
  for (std::uint32_t index = 0; index < plan_.edges.size(); ++index) {
    const Edge& edge = plan_.edges[index];
    edges_between[{edge.from, edge.to}].push_back(index);
    input_of_edge_.push_back(inputs[edge.to]++);
  }
  for (auto& [ends, edges] : edges_between)
    connections_.push_back({ends.first, ends.second, std::move(edges)});
}

// Kosaraju's algorithm. The first walk starts at the spouts, so that the connection that closes a
// cycle is the one that leads back towards them.
void Layout::find_cycles() {
  const auto count = static_cast<std::uint32_t>(plan_.components.size());
  Neighbours downstream(count);
  Neighbours upstream(count);
  for (const Connection& connection : connections_) {
    downstream[connection.from].push_back(connection.to);
    upstream[connection.to].push_back(connection.from);
  }

  std::vector<bool> seen(count);
  std::vector<std::uint32_t> finished;
  for (const bool spouts : {true, false}) {
    for (std::uint32_t i = 0; i < count; ++i) {
      if (plan_.components[i].spout == spouts) walk(downstream, i, seen, finished);
    }
  }

  seen.assign(count, false);
  std::vector<std::uint32_t> finish_rank(count);
  std::vector<std::uint32_t> leader(count);
  std::vector<std::uint32_t> members_led(count);
  for (std::uint32_t rank = count; rank-- > 0;) {
    finish_rank[finished[rank]] = rank;
    std::vector<std::uint32_t> members;
    walk(upstream, finished[rank], seen, members);
    for (const std::uint32_t member : members) leader[member] = finished[rank];
    members_led[finished[rank]] = static_cast<std::uint32_t>(members.size());
  }

  cycle_sizes_.assign(count, 0);
  for (Connection& connection : connections_) {
    connection.in_cycle = leader[connection.from] == leader[connection.to];
    connection.closes_cycle = finish_rank[connection.to] >= finish_rank[connection.from];
    if (connection.in_cycle) cycle_sizes_[connection.to] = members_led[leader[connection.to]];
  }
}

void Layout::fuse() {
  fused_to_.resize(plan_.components.size());
  std::set<std::uint32_t> fused;
  const auto allows = [&](std::uint32_t edge) { return plan_.edges[edge].grouping == GroupingType::none; };
  for (Connection& connection : connections_) {
    if (connection.in_cycle)
      connection.why_unfused = "they are in a cycle";
    else if (!std::ranges::all_of(connection.edges, allows))
      connection.why_unfused = "another grouping joins them too";
    else if (plan_.components[connection.from].executors != plan_.components[connection.to].executors)
      connection.why_unfused = "their parallelism differs";
    else if (!fused.insert(connection.to).second)
      connection.why_unfused = "it runs in those of another sender";
    connection.fused = connection.why_unfused.empty();
    if (!connection.fused) continue;
    fused_to_[connection.from].push_back(connection.to);
    for (const std::uint32_t executor : executors_of(connection.to)) executors_[executor].head = ~0U;
  }
}

void Layout::deal_threads() {
  for (std::uint32_t head = 0; head < executors_.size(); ++head) {
    if (executors_[head].head != head) continue;
    for (const std::uint32_t member : chain_of(head)) {
      executors_[member].head = head;
      executors_[member].worker = threads_ % plan_.workers;
    }
    ++threads_;
  }
}

std::vector<std::uint32_t> Layout::chain_of(std::uint32_t head) const {
  std::vector<std::uint32_t> chain{head};
  for (std::size_t i = 0; i < chain.size(); ++i) {
    for (const std::uint32_t bolt : fused_to_[executors_[chain[i]].component])
      chain.push_back(executors_of(bolt)[rank_of(head)]);
  }
  return chain;
}

IndexRange Layout::executors_of(std::uint32_t component) const {
  const std::uint32_t first = executor_of(plan_.components[component].first_task);
  return {first, first + plan_.components[component].executors};
}

const ComponentPlan& Layout::component_of(std::uint32_t task) const {
  return plan_.components[executors_[executor_of(task)].component];
}

std::vector<std::uint32_t> Layout::workers_of(std::uint32_t component) const {
  std::set<std::uint32_t> workers;
  for (const std::uint32_t executor : executors_of(component)) workers.insert(executors_[executor].worker);
  return {workers.begin(), workers.end()};
}

std::string Layout::task_name(std::uint32_t task) const {
  return fmt::format("{}[{}]", component_of(task).id, task);
}

std::string Layout::node_name(std::uint32_t node) const {
  return is_worker(node) ? fmt::format("worker {}", node) : fmt::format("acker {}", node - plan_.workers);
}

}  // namespace gale::topology
