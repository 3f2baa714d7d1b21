#include "topology/context.hpp"

#include "topology/plugins.hpp"

namespace gale::topology {
namespace {

Data grouping_facts(const Plan& plan, const Edge& edge) {
  return Data::map({{"type", name_of(edge.grouping)}, {"fields", Data::list_of(key_of(plan, edge))}});
}

Data input_facts(const Plan& plan, const Edge& edge) {
  return Data::map({{"component", plan.components[edge.from].id},
                    {"stream", stream_of(plan, edge).name},
                    {"fields", Data::list_of(stream_of(plan, edge).fields)},
                    {"grouping", grouping_facts(plan, edge)}});
}

Data stream_facts(const Plan& plan, std::uint32_t component, std::uint32_t stream) {
  std::vector<Data> targets;
  for (const Edge& edge : plan.edges) {
    if (edge.from != component || edge.stream != stream) continue;
    targets.push_back(
        Data::map({{"component", plan.components[edge.to].id}, {"grouping", grouping_facts(plan, edge)}}));
  }
  const StreamPlan& declared = plan.components[component].streams[stream];
  return Data::map({{"name", declared.name},
                    {"fields", Data::list_of(declared.fields)},
                    {"targets", Data::list(std::move(targets))}});
}

Data context_of(const Plan& plan, const ComponentPlan& component, const Data& options,
                std::vector<Data> inputs, std::vector<Data> streams) {
  Names time_fields;
  while (!component.time.fields.empty() && time_fields.size() < inputs.size())
    time_fields.push_back(component.time.field_of(time_fields.size()));
  std::vector<Data> states;
  states.reserve(component.states.size());
  for (const StatePlan& state : component.states) states.push_back(state_facts(state));
  return Data::map({{"topology", plan.name},
                    {"directory", plan.directory},
                    {"guarantee", name_of(plan.guarantee)},
                    {"timeout", plan.timeout.count()},
                    {"checkpoint_interval", plan.checkpoint_interval.count()},
                    {"component", component.id},
                    {"tasks", component.tasks},
                    {"tick", component.tick.count()},
                    {"config", component.config},
                    {"options", options},
                    {"key", Data::list_of(component.key)},
                    {"time_fields", Data::list_of(time_fields)},
                    {"states", Data::list(std::move(states))},
                    {"inputs", Data::list(std::move(inputs))},
                    {"streams", Data::list(std::move(streams))}});
}

}  // namespace

Data component_context(const Plan& plan, std::uint32_t component) {
  const ComponentPlan& self = plan.components[component];
  std::vector<Data> inputs;
  for (const Edge& edge : plan.edges) {
    if (edge.to == component) inputs.push_back(input_facts(plan, edge));
  }
  std::vector<Data> streams;
  streams.reserve(self.streams.size());
  for (std::uint32_t i = 0; i < self.streams.size(); ++i) streams.push_back(stream_facts(plan, component, i));
  return context_of(plan, self, self.plugin.options, std::move(inputs), std::move(streams));
}

Data grouping_context(const Plan& plan, const Edge& edge) {
  return context_of(plan, plan.components[edge.to], edge.custom.options, {input_facts(plan, edge)}, {});
}

Data task_context(Value context, std::uint32_t task, const RunFacts& run) {
  Data::Pairs facts{{"task", task}};
  facts.insert(facts.end(), run.begin(), run.end());
  const Values known = context.items();
  for (std::size_t i = 0; i < known.size(); i += 2) facts.emplace_back(known[i], known[i + 1]);
  return Data::map(std::move(facts));
}

RunFacts run_facts(const Plan& plan, const std::string& run, const std::string& run_folder,
                   const std::string& scratch, bool on_cluster) {
  Data::Pairs ranges;
  for (const ComponentPlan& component : plan.components) {
    ranges.emplace_back(component.id,
                        Data::map({{"first_task", component.first_task}, {"tasks", component.tasks}}));
  }
  return {{"components", Data::map(std::move(ranges))},
          {"resumable", is_resumable(plan)},
          {"run", run},
          {"run_folder", run_folder},
          {"scratch", scratch},
          {"cluster", on_cluster}};
}

}  // namespace gale::topology
