#include "cluster/plan_check.hpp"

#include "topology/layout.hpp"
#include "topology/setting.hpp"

namespace gale::cluster {

void check_plan(const topology::Plan& plan) {
  const auto require = [](bool holds, const char* what) {
    if (!holds) throw UsageError("the package's plan is damaged: it has impossible {}", what);
  };
  topology::Diagnostics ignored("");
  const topology::Node name{.kind = topology::Node::Kind::scalar, .text = plan.name};
  require(topology::Setting(name, "", ignored).identifier().has_value(), "characters in its name");
  std::uint32_t tasks = 0;
  for (const topology::ComponentPlan& component : plan.components) {
    require(component.first_task == tasks + 1 && component.tasks <= topology::max_tasks - tasks, "tasks");
    require(component.executors > 0 && component.executors <= component.tasks, "executors");
    tasks += component.tasks;
  }
  require(plan.edges.size() <= topology::max_edges, "streams");
  for (const topology::Edge& edge : plan.edges) {
    require(std::max(edge.from, edge.to) < plan.components.size() &&
                edge.stream < plan.components[edge.from].streams.size(),
            "streams");
  }
  require(plan.timeout > 0s && plan.timeout <= std::chrono::days(365) && plan.checkpoint_interval > 0s &&
              plan.checkpoint_interval <= std::chrono::days(365),
          "times");
  require(plan.workers > 0 && plan.workers <= topology::max_workers && plan.ackers <= plan.workers &&
              plan.workers <= topology::Layout(plan).threads(),
          "workers");
}

}  // namespace gale::cluster
