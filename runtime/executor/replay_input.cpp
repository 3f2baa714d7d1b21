#include "executor/replay_input.hpp"

#include "routing/groupings.hpp"

namespace gale::executor {
namespace {

std::uint32_t rank_for(const topology::Plan& plan, const topology::Edge& edge, Values tuple,
                       std::uint32_t old_task) {
  const topology::ComponentPlan& bolt = plan.components[edge.to];
  if (edge.grouping == topology::GroupingType::global) return 0;
  if (edge.grouping != topology::GroupingType::fields) return (old_task - bolt.first_task) % bolt.tasks;
  return routing::owner_of(routing::key_group_of(routing::hash_key(edge.key, tuple)), bolt.tasks);
}

}  // namespace

std::optional<KeptInput> input_of(const topology::Layout& layout, const Data& record) {
  const topology::Plan& plan = layout.plan();
  const auto edge = std::ranges::find_if(plan.edges, [&](const topology::Edge& known) {
    return record["component"] == plan.components[known.to].id &&
           record["input"]["component"] == plan.components[known.from].id &&
           record["input"]["stream"] == stream_of(plan, known).name;
  });
  if (edge == plan.edges.end()) return std::nullopt;

  const Values named = record["tuple"].items();
  std::vector<Value> tuple;
  for (const std::string& field : stream_of(plan, *edge).fields) {
    std::size_t at = 0;
    while (at < named.size() && named[at] != field) at += 2;
    if (at == named.size()) return std::nullopt;
    tuple.push_back(named[at + 1]);
  }
  const auto old_task = static_cast<std::uint32_t>(record["task"].integer());
  KeptInput input{.task = plan.components[edge->to].first_task + rank_for(plan, *edge, tuple, old_task),
                  .origin = {static_cast<std::uint16_t>(edge - plan.edges.begin()),
                             static_cast<std::uint16_t>(plan.components[edge->from].first_task)},
                  .owed = true,
                  .replayed = record};
  wire::append_list(input.tuple, tuple);
  return input;
}

}  // namespace gale::executor
