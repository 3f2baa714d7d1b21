#include "topology/guarantee.hpp"

#include <fmt/core.h>

#include "topology/spelling.hpp"

namespace gale::topology {

std::vector<std::string> guarantee_lines(const Plan& plan) {
  if (plan.guarantee == Guarantee::at_most_once) {
    return {"Guarantee: at-most-once. Tuples are not tracked, and those in flight are lost on a failure."};
  }
  Names weak;
  for (const ComponentPlan& component : plan.components) {
    if (!component.cannot_rewind.empty())
      weak.push_back(fmt::format("'{}' ({})", component.id, component.cannot_rewind));
  }
  if (weak.empty())
    return {"Guarantee: at-least-once from end to end. After a failure, some tuples may repeat."};
  return {"Guarantee: at-least-once, except when a spout's worker dies.",
          presentable(fmt::format("Weakened by {}: the run then stops, since its input cannot be read again.",
                                  listed(weak)))};
}

}  // namespace gale::topology
