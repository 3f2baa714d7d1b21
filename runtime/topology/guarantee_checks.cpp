#include <algorithm>

#include "topology/draft.hpp"
#include "topology/guarantee.hpp"
#include "topology/layout.hpp"
#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

void check_states(const ComponentPlan& component, Line line, Diagnostics& diagnostics) {
  for (const StatePlan& state : component.states) {
    if (component.spout != (state.kind == StateKind::position) ||
        (component.spout && component.states.size() > 1)) {
      diagnostics.error(line,
                        "the plugin of {} cannot keep {}: a spout has one position, and a bolt has state",
                        quote(component.id), quote(state.name));
    } else if (state.is_by_key() && component.key.empty() && component.tasks > 1 &&
               !component.needs_one_task) {
      diagnostics.error(line, "bolt {} has the keyed state {} but no key, so its {} tasks would split it",
                        quote(component.id), quote(state.name), component.tasks);
    }
  }
}

void raise_for_state(const Config& config, std::size_t bolt, Draft& draft) {
  const std::string id = quote(draft.plan.components[bolt].id);
  if (draft.plan.guarantee != Guarantee::at_most_once) {
    if (config.guarantee && draft.plan.guarantee == Guarantee::at_least_once) {
      draft.diagnostics.note(config.guarantee->line,
                             "{} keeps state, which takes checkpoints, so the guarantee is exactly-once", id);
    }
    draft.plan.guarantee = Guarantee::exactly_once;
  } else if (!config.guarantee && config.ackers) {
    draft.diagnostics.error(
        config.ackers->line,
        "{} keeps state, and checkpoints need an acker; leave 'topology.acker.executors' out, "
        "or set 'topology.guarantee' to at-most-once, under which a crash loses the state",
        id);
  }
}

/// `why` says what calls for them.
void check_checkpoints_can_be_taken(const std::string& why, Draft& draft) {
  const Plan& plan = draft.plan;
  for (std::size_t i = 0; i < plan.components.size(); ++i) {
    if (!plan.components[i].accumulates) continue;
    draft.diagnostics.error(
        draft.components[i].line,
        "{}, but bolt {} keeps results in its own memory, which no checkpoint saves; its plugin "
        "must use managed state, or declare accumulates(false) if it keeps none",
        why, quote(plan.components[i].id));
  }
  if (draft.diagnostics.error_count() > 0) return;
  const Layout layout(plan);
  for (const Connection& connection : layout.connections()) {
    if (!connection.closes_cycle) continue;
    draft.diagnostics.error(
        draft.components[connection.to].line,
        "{}, but checkpoints cannot be taken of the cycle from {} back to {}; remove it, or set "
        "'topology.guarantee' to at-most-once",
        why, quote(plan.components[connection.from].id), quote(plan.components[connection.to].id));
  }
}

void check_asked_for(Guarantee asked, Draft& draft) {
  for (const Weakness& weakness : weaknesses(draft.plan)) {
    const ComponentPlan& component = draft.plan.components[weakness.component];
    if (asked == Guarantee::at_least_once && component.cannot_rewind.empty()) continue;
    if (!draft.components[weakness.component].planned.shape) continue;
    draft.diagnostics.error(
        draft.components[weakness.component].line,
        "{} was asked for, but {} {} {}; give it a {} that can, or leave 'topology.guarantee' out",
        name_of(asked), component.spout ? "spout" : "bolt", quote(component.id), weakness.cause,
        component.spout ? "source" : "destination");
  }
}

}  // namespace

void settle_guarantee(const Config& config, Draft& draft) {
  Plan& plan = draft.plan;
  const bool resumable = is_resumable(plan);
  for (std::size_t i = 0; i < plan.components.size(); ++i) {
    ComponentPlan& component = plan.components[i];
    if (draft.components[i].planned.shape)
      check_states(component, draft.components[i].line, draft.diagnostics);
    if (!component.states.empty() && resumable) component.cannot_rewind.clear();
  }
  const auto stateful = std::ranges::find_if(plan.components, &ComponentPlan::keeps_state);
  if (stateful != plan.components.end()) raise_for_state(config, stateful - plan.components.begin(), draft);
  if (plan.guarantee == Guarantee::exactly_once) {
    check_checkpoints_can_be_taken(stateful != plan.components.end() ? quote(stateful->id) + " keeps state"
                                                                     : "exactly-once was asked for",
                                   draft);
  }
  for (std::size_t i = 0; i < plan.components.size() && config.guarantee; ++i) {
    if (plan.guarantee == Guarantee::exactly_once || plan.components[i].time.fields.empty()) continue;
    draft.diagnostics.error(
        draft.components[i].line,
        "bolt {} goes by event time, which moves with checkpoints, and at-most-once takes none; "
        "leave 'topology.guarantee' out",
        quote(plan.components[i].id));
  }
  if (config.guarantee) check_asked_for(config.guarantee->value, draft);
}

}  // namespace gale::topology
