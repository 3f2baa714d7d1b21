#include <algorithm>

#include "topology/context.hpp"
#include "topology/draft.hpp"
#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

constexpr int max_passes = 32;

using Successors = std::vector<std::vector<std::uint32_t>>;

/// Appends what `start` reaches and is not yet `seen`, each after all that it reaches in turn.
void walk_downstream(std::uint32_t start, const Successors& successors, std::vector<bool>& seen,
                     std::vector<std::uint32_t>& finished) {
  if (seen[start]) return;
  seen[start] = true;
  std::vector<std::pair<std::uint32_t, std::size_t>> path{{start, 0}};
  while (!path.empty()) {
    auto& [at, next] = path.back();
    if (next == successors[at].size()) {
      finished.push_back(at);
      path.pop_back();
    } else if (const std::uint32_t to = successors[at][next++]; !seen[to]) {
      seen[to] = true;
      path.emplace_back(to, 0);
    }
  }
}

void order_components(const Successors& successors, Draft& draft) {
  const auto count = static_cast<std::uint32_t>(draft.components.size());
  std::vector<bool> seen(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    if (draft.plan.components[i].spout) walk_downstream(i, successors, seen, draft.order);
  }
  for (std::uint32_t i = 0; i < count; ++i) {
    if (draft.components[i].lost_inputs) walk_downstream(i, successors, seen, draft.order);
  }
  for (std::uint32_t i = 0; i < count; ++i) {
    if (seen[i]) continue;
    draft.diagnostics.error(draft.components[i].line,
                            "no tuple can reach bolt {}: no spout is upstream of it",
                            quote(draft.plan.components[i].id));
    draft.components[i].lost_inputs = true;
    walk_downstream(i, successors, seen, draft.order);
  }
  std::ranges::reverse(draft.order);
}

/// Plans one component from those of its inputs that are known. Returns whether its streams changed.
bool plan_component(std::uint32_t index, Draft& draft) {
  ComponentDraft& component = draft.components[index];
  if (component.plugin.spec == nullptr) return false;
  Plan& plan = draft.plan;
  for (const Subscription& input : component.inputs) {
    if (auto edge = edge_for(plan, input, index, input.grouping.fields))
      plan.edges.push_back(std::move(*edge));
  }
  component.planned = plan_plugin(component.plugin, component_context(plan, index), draft.plugins);
  plan.edges.clear();

  // A refusal may be for want of an input further round a cycle, so what is always true stands in.
  const ShapeSpec& shape = component.planned.shape ? *component.planned.shape : component.plugin.spec->shape;
  ComponentPlan& planned = plan.components[index];
  const bool changed = !same_streams(planned.streams, shape.streams);
  planned.streams = shape.streams;
  planned.key = shape.key;
  planned.states = shape.states;
  planned.time = planned.spout ? TimePlan() : shape.time;
  planned.passes = shape.passes;
  planned.needs_one_task = shape.needs_one_task;
  planned.accumulates = shape.accumulates;
  planned.commits = shape.commits;
  const bool is_plain_sink = !planned.spout && shape.streams.empty() && !shape.commits && !shape.idempotent;
  planned.cannot_commit =
      is_plain_sink && shape.cannot_commit.empty() ? "it does not commit what it does" : shape.cannot_commit;
  planned.cannot_rewind = planned.spout ? shape.cannot_rewind : "";
  return changed;
}

}  // namespace

bool same_streams(const std::vector<StreamPlan>& a, const std::vector<StreamPlan>& b) {
  return std::ranges::equal(a, b, [](const StreamPlan& x, const StreamPlan& y) {
    return x.name == y.name && x.fields == y.fields;
  });
}

std::optional<Edge> edge_for(const Plan& plan, const Subscription& input, std::uint32_t to,
                             const Names& fields) {
  const std::vector<StreamPlan>& streams = plan.components[input.from].streams;
  const auto stream = std::ranges::find(streams, input.stream, &StreamPlan::name);
  if (stream == streams.end()) return std::nullopt;
  Edge edge{
      .from = input.from,
      .stream = static_cast<std::uint32_t>(stream - streams.begin()),
      .to = to,
      .grouping = input.grouping.type.value_or(fields.empty() ? GroupingType::shuffle : GroupingType::fields),
      .custom = input.grouping.custom.use};
  for (const std::string& field : fields) {
    const auto found = std::ranges::find(stream->fields, field);
    if (found != stream->fields.end())
      edge.key.push_back(static_cast<std::uint32_t>(found - stream->fields.begin()));
  }
  return edge;
}

void plan_shapes(Draft& draft) {
  Successors successors(draft.components.size());
  for (std::uint32_t to = 0; to < draft.components.size(); ++to) {
    for (const Subscription& input : draft.components[to].inputs) successors[input.from].push_back(to);
  }
  order_components(successors, draft);

  std::vector<bool> stale(draft.components.size(), true);
  for (int pass = 0; pass < max_passes; ++pass) {
    for (const std::uint32_t index : draft.order) {
      if (!stale[index]) continue;
      stale[index] = false;
      if (!plan_component(index, draft)) continue;
      for (const std::uint32_t to : successors[index]) stale[to] = true;
    }
  }
  const auto unsettled = std::ranges::find_if(draft.order, [&](std::uint32_t index) { return stale[index]; });
  if (unsettled != draft.order.end()) {
    draft.diagnostics.fatal(draft.components[*unsettled].line,
                            "the fields that reach {} change each time round its cycle",
                            quote(draft.plan.components[*unsettled].id));
  }
}

}  // namespace gale::topology
