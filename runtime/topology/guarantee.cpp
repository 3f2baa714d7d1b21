#include "topology/guarantee.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

Names ids_where(const Plan& plan, bool (*holds)(const ComponentPlan&)) {
  Names ids;
  for (const ComponentPlan& component : plan.components) {
    if (holds(component)) ids.push_back(quote(component.id));
  }
  return ids;
}

std::string headline(const Plan& plan, bool weakened) {
  const Names stateful = ids_where(plan, [](const ComponentPlan& bolt) { return bolt.keeps_state(); });
  if (plan.guarantee == Guarantee::at_most_once) {
    return fmt::format("at-most-once. Tuples are not tracked, and those in flight are lost on a failure{}.",
                       stateful.empty() ? "" : ", as is the state of " + listed(stateful));
  }
  if (plan.guarantee == Guarantee::at_least_once) {
    return weakened ? "at-least-once, except when a spout's worker dies."
                    : "at-least-once from end to end. After a failure, some tuples may repeat.";
  }
  const std::string why =
      stateful.empty() ? "as was asked for" : "because there is state in " + listed(stateful);
  return fmt::format("exactly-once{}, {}.", weakened ? " within the topology" : " from end to end", why);
}

}  // namespace

std::vector<Weakness> weaknesses(const Plan& plan) {
  std::vector<Weakness> found;
  const bool exact = plan.guarantee == Guarantee::exactly_once;
  for (std::uint32_t i = 0; i < plan.components.size() && plan.guarantee != Guarantee::at_most_once; ++i) {
    const ComponentPlan& component = plan.components[i];
    if (!component.cannot_rewind.empty()) {
      found.push_back({i, fmt::format("cannot rewind ({})", component.cannot_rewind),
                       "the run stops if its input is lost"});
    } else if (exact && component.spout && component.states.empty()) {
      found.push_back(
          {i, "cannot rewind (it saves no position)", "after a crash or a stop, its tuples may count twice"});
    } else if (exact && !component.cannot_commit.empty()) {
      found.push_back({i, fmt::format("cannot commit ({})", component.cannot_commit),
                       "after a crash, its output may repeat"});
    }
  }
  return found;
}

std::vector<std::string> guarantee_lines(const Plan& plan) {
  const std::vector<Weakness> weak = weaknesses(plan);
  std::vector<std::string> lines{"Guarantee: " + headline(plan, !weak.empty())};
  for (const Weakness& weakness : weak) {
    lines.push_back(presentable(fmt::format("Weakened by {}, which {}: {}.",
                                            quote(plan.components[weakness.component].id), weakness.cause,
                                            weakness.effect)));
  }
  const Names accumulating = ids_where(plan, [](const ComponentPlan& bolt) { return bolt.accumulates; });
  if (plan.guarantee == Guarantee::at_least_once && !accumulating.empty()) {
    lines.push_back(fmt::format("It cannot be resumed, because results are only in the memory of {}.",
                                listed(accumulating)));
  }
  return lines;
}

}  // namespace gale::topology
