#include "topology/plan.hpp"

#include <algorithm>
#include <array>

namespace gale::topology {

std::string_view name_of(Guarantee guarantee) {
  static constexpr std::array names{"at-most-once", "at-least-once", "exactly-once"};
  return names.at(static_cast<std::size_t>(guarantee));
}

std::string_view name_of(StateKind kind) {
  static constexpr std::array names{"keyed", "slotted", "task", "position"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(GroupingType grouping) {
  static constexpr std::array names{"shuffle", "none",   "local_or_shuffle", "fields", "partial_key",
                                    "all",     "global", "direct",           "custom"};
  return names.at(static_cast<std::size_t>(grouping));
}

Names key_of(const Plan& plan, const Edge& edge) {
  Names key;
  for (const std::uint32_t position : edge.key) key.push_back(stream_of(plan, edge).fields[position]);
  return key;
}

// The loader has seen to it that all of a keyed bolt's inputs are grouped alike.
std::vector<std::uint32_t> partition_of(const Plan& plan, std::uint32_t component) {
  const ComponentPlan& bolt = plan.components[component];
  const auto edge = std::ranges::find(plan.edges, component, &Edge::to);
  std::vector<std::uint32_t> places;
  if (bolt.tasks == 1 || bolt.key.empty() || edge == plan.edges.end()) return places;
  for (const std::string& field : key_of(plan, *edge)) {
    places.push_back(static_cast<std::uint32_t>(std::ranges::find(bolt.key, field) - bolt.key.begin()));
  }
  return places;
}

bool has_event_time(const Plan& plan) {
  return std::ranges::any_of(plan.components,
                             [](const ComponentPlan& bolt) { return !bolt.time.fields.empty(); });
}

bool is_resumable(const Plan& plan) {
  return plan.guarantee != Guarantee::at_most_once &&
         std::ranges::none_of(plan.components, &ComponentPlan::accumulates);
}

}  // namespace gale::topology
