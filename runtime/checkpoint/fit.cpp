#include "checkpoint/fit.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gale::checkpoint {
namespace {

using topology::ComponentPlan;
using topology::StateKind;
using topology::StatePlan;

/// Empty if it fits.
std::string misfit_of(const ComponentRecord& saved, const StatePlan& old, const ComponentPlan* component) {
  if (component == nullptr) return "would be dropped, since the topology no longer has that component";
  const auto state = std::ranges::find(component->states, old.name, &StatePlan::name);
  if (state == component->states.end())
    return fmt::format("would be dropped, since the plugin '{}' does not keep it", component->plugin.name);
  if (state->kind != old.kind)
    return fmt::format("was of the kind '{}', and is now '{}'", name_of(old.kind), name_of(state->kind));
  if (old.is_by_key() && saved.key != component->key) {
    return fmt::format("is by the key [{}], which is now [{}]", fmt::join(saved.key, ", "),
                       fmt::join(component->key, ", "));
  }
  if (old.version > state->version)
    return fmt::format("has version {}, newer than the plugin's {}", old.version, state->version);
  if (old.version < state->version && !state->migrates)
    return fmt::format("has version {}, and the plugin has no migration to its {}", old.version,
                       state->version);
  if (old.version == state->version && old.type != state->type)
    return fmt::format("has the type {}, which is now {} with no new version", old.type, state->type);
  if (old.kind == StateKind::task && saved.tasks.size() != component->tasks && !state->merges) {
    return fmt::format("belongs to each of {} tasks, and with no `merge` it cannot go to {}",
                       saved.tasks.size(), component->tasks);
  }
  return "";
}

}  // namespace

std::vector<Misfit> misfits(const Manifest& saved, bool published, const topology::Plan& plan) {
  std::vector<Misfit> found;
  for (const ComponentRecord& record : saved.components) {
    const auto now = std::ranges::find(plan.components, record.id, &ComponentPlan::id);
    const ComponentPlan* component = now != plan.components.end() ? &*now : nullptr;
    for (std::size_t i = 0; i < record.states.size(); ++i) {
      const StatePlan& old = record.states[i];
      const std::string cause = misfit_of(record, old, component);
      if (cause.empty() ||
          std::ranges::all_of(record.tasks, [&](const TaskRecord& task) { return task.states[i].empty(); }))
        continue;
      found.push_back({record.id, fmt::format("the saved {} '{}' of '{}' {}",
                                              old.kind == StateKind::position ? "position" : "state",
                                              old.name, record.id, cause)});
    }
    const bool has_output =
        std::ranges::any_of(record.tasks, [](const TaskRecord& task) { return task.output.has_value(); });
    if (has_output && !published && (component == nullptr || !component->commits)) {
      found.push_back({record.id, fmt::format("'{}' has committed output that may not be published yet, and "
                                              "the topology no longer has that sink",
                                              record.id)});
    }
  }
  return found;
}

std::string ways_out(std::string_view component) {
  return fmt::format("use --drop-state {} to go on without what it has saved, or --fresh to start over",
                     component);
}

}  // namespace gale::checkpoint
