// `gale validate`: checks a topology file, and shows what `gale run` would start.
#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <gale/kit/json.hpp>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/topology_flags.hpp"
#include "topology/guarantee.hpp"
#include "topology/layout.hpp"
#include "topology/spelling.hpp"

namespace gale::cli {
namespace {

using topology::ComponentPlan;
using topology::Edge;
using topology::Plan;

std::uint32_t total(const Plan& plan, std::uint32_t ComponentPlan::* count) {
  std::uint32_t sum = 0;
  for (const ComponentPlan& component : plan.components) sum += component.*count;
  return sum;
}

/// "split (fields: word)"
std::string describe_input(const Plan& plan, const Edge& edge) {
  const ComponentPlan& source = plan.components[edge.from];
  const std::string& stream = stream_of(plan, edge).name;
  const std::string detail = edge.custom.name + absl::StrJoin(key_of(plan, edge), ", ");
  return fmt::format("{}{} ({}{})", source.id, stream == "default" ? "" : "." + stream,
                     name_of(edge.grouping), detail.empty() ? "" : ": " + detail);
}

/// For each worker, its executors: "green[3-4]".
std::vector<Names> placement_of(const Plan& plan) {
  const topology::Layout layout(plan);
  std::vector<Names> workers(plan.workers);
  for (const topology::Placement& executor : layout.executors()) {
    const std::string last =
        executor.tasks > 1 ? fmt::format("-{}", executor.first_task + executor.tasks - 1) : "";
    workers[executor.worker].push_back(
        fmt::format("{}[{}{}]", plan.components[executor.component].id, executor.first_task, last));
  }
  return workers;
}

std::string describe_placement(const Plan& plan) {
  if (plan.workers == 1) return "";
  Table rows{{"WORKER", "EXECUTORS", "WITH TASKS"}};
  for (const Names& executors : placement_of(plan)) {
    rows.push_back(
        {std::to_string(rows.size() - 1), std::to_string(executors.size()), topology::listed(executors)});
  }
  return format_table(rows) + '\n';
}

void print_plan(const Plan& plan) {
  std::vector<Names> inputs(plan.components.size());
  for (const Edge& edge : plan.edges) inputs[edge.to].push_back(describe_input(plan, edge));
  Table rows{{"COMPONENT", "KIND", "PLUGIN", "EXECUTORS", "TASKS", "INPUTS"}};
  const auto add_row = [&](std::size_t index) {
    const ComponentPlan& component = plan.components[index];
    rows.push_back({component.id, component.spout ? "spout" : "bolt", component.plugin.name,
                    std::to_string(component.executors), std::to_string(component.tasks),
                    absl::StrJoin(std::exchange(inputs[index], {}), ", ")});
  };
  // Spouts first, then bolts in the order of their edges, which is upstream first.
  for (std::size_t i = 0; i < plan.components.size(); ++i) {
    if (plan.components[i].spout) add_row(i);
  }
  for (const Edge& edge : plan.edges) {
    if (!inputs[edge.to].empty()) add_row(edge.to);
  }
  fmt::print("Topology '{}' is valid: {}, {}, {}, {}.\n\n{}\n{}{}\n", plan.name,
             counted(plan.workers, "worker"), counted(plan.ackers, "acker"),
             counted(total(plan, &ComponentPlan::executors), "executor"),
             counted(total(plan, &ComponentPlan::tasks), "task"), format_table(rows),
             describe_placement(plan), absl::StrJoin(topology::guarantee_lines(plan), "\n"));
}

Data component_facts(const ComponentPlan& component, std::vector<Data> inputs) {
  Data::Pairs streams;
  for (const auto& stream : component.streams)
    streams.emplace_back(stream.name, Data::list_of(stream.fields));
  std::vector<Data> states;
  states.reserve(component.states.size());
  for (const topology::StatePlan& state : component.states) states.push_back(state_facts(state));
  return Data::map({{"kind", component.spout ? "spout" : "bolt"},
                    {"plugin", component.plugin.name},
                    {"file", component.plugin.file},
                    {"executors", component.executors},
                    {"tasks", component.tasks},
                    {"first_task", component.first_task},
                    {"states", Data::list(std::move(states))},
                    {"inputs", Data::list(std::move(inputs))},
                    {"streams", Data::map(std::move(streams))}});
}

Data plan_facts(const Plan& plan) {
  std::vector<std::vector<Data>> inputs(plan.components.size());
  for (const Edge& edge : plan.edges) {
    const ComponentPlan& source = plan.components[edge.from];
    inputs[edge.to].push_back(Data::map({{"component", source.id},
                                         {"stream", stream_of(plan, edge).name},
                                         {"grouping", name_of(edge.grouping)},
                                         {"fields", Data::list_of(key_of(plan, edge))}}));
  }
  Data::Pairs components;
  for (std::size_t i = 0; i < plan.components.size(); ++i) {
    const ComponentPlan& component = plan.components[i];
    components.emplace_back(component.id, component_facts(component, std::move(inputs[i])));
  }
  Names weakened_by;
  for (const topology::Weakness& weakness : topology::weaknesses(plan))
    weakened_by.push_back(plan.components[weakness.component].id);
  std::vector<Data> placement;
  for (const Names& executors : placement_of(plan)) placement.push_back(Data::list_of(executors));
  return Data::map({{"name", plan.name},
                    {"guarantee", name_of(plan.guarantee)},
                    {"weakened_by", Data::list_of(weakened_by)},
                    {"workers", plan.workers},
                    {"ackers", plan.ackers},
                    {"executors", total(plan, &ComponentPlan::executors)},
                    {"tasks", total(plan, &ComponentPlan::tasks)},
                    {"placement", Data::list(std::move(placement))},
                    {"components", Data::map(std::move(components))}});
}

/// What `gale run` would say of the last run. A live one may replace its checkpoint while it is read.
std::string outlook_of(const LoadedTopology& loaded) {
  const storage::TopologyDirectory directory(loaded.data_directory, loaded.plan.name,
                                             loaded.plan.checkpoint_folder);
  const auto checkpoint_time = [&] {
    std::error_code absent;
    return std::filesystem::last_write_time(
        (directory.records() / coordination::directive_path(loaded.plan.name)).parent_path(), absent);
  };
  for (int tries = 1;; ++tries) {
    const auto before = checkpoint_time();
    try {
      return SavedRun(directory, loaded.plan, loaded.intent).outlook();
    } catch (const UsageError&) {
      if (tries == 10 || checkpoint_time() == before) throw;
    }
  }
}

int validate(const Arguments& arguments) {
  const LoadedTopology loaded = load_topology(arguments);
  print_notes(loaded.notes);
  const std::string outlook = outlook_of(loaded);
  if (arguments.has("json")) {
    fmt::print("{}\n", kit::to_json(plan_facts(loaded.plan)));
  } else {
    print_plan(loaded.plan);
    if (!outlook.empty()) fmt::print("A run would be {}.\n", outlook);
  }
  return 0;
}

}  // namespace

Command validate_command() {
  std::vector<Flag> flags = topology_flags();
  flags.push_back(json_flag());
  return {
      .name = "validate",
      .operands = {"FILE"},
      .summary = "Check a topology file and show what would run.",
      .details =
          R"(Takes the flags of 'gale run', but reads no input or secret and writes nothing. Every error is
reported at once, as FILE:LINE: cause, and the exit status is then 2. It also checks that what an
unfinished run has saved is whole, and fits the topology.

Example:
  gale validate topologies/wordcount.yaml --set input=book.txt -c topology.workers=4)",
      .flags = std::move(flags),
      .run = validate};
}

}  // namespace gale::cli
