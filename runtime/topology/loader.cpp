#include "topology/loader.hpp"

#include <algorithm>

#include "topology/draft.hpp"
#include "topology/flux.hpp"
#include "topology/layout.hpp"
#include "topology/spelling.hpp"
#include "topology/yaml.hpp"

namespace gale::topology {
namespace {

std::vector<Node> config_entries(const Section& topology, const Source& source, Substitution& substitution) {
  std::vector<Node> entries;
  if (const auto config = topology.find("config")) {
    const std::span<const Node> written = config->children(Node::Kind::map);
    entries.assign(written.begin(), written.end());
  }
  for (const auto& [name, value] : source.overrides) {
    const std::optional<std::string> key = substitution.apply(name, command_line);
    const std::optional<std::string> text = substitution.apply(value, command_line);
    if (!key || !text) continue;
    entries.push_back(
        {.kind = Node::Kind::scalar, .line = command_line, .key = *key, .text = *text, .plain = true});
    entries.back().weight += text->size();
  }
  return entries;
}

Guarantee choose_guarantee(const Config& config, Diagnostics& diagnostics) {
  const bool no_ackers = config.ackers && config.ackers->value == 0;
  if (!config.guarantee) return no_ackers ? Guarantee::at_most_once : Guarantee::at_least_once;
  if (config.guarantee->value != Guarantee::at_most_once && no_ackers) {
    diagnostics.error(config.guarantee->line, "{} needs ackers, but 'topology.acker.executors' is 0",
                      name_of(config.guarantee->value));
  }
  if (config.guarantee->value == Guarantee::at_most_once && config.ackers && !no_ackers) {
    diagnostics.note(config.ackers->line, "at-most-once tracks nothing, so no acker is started");
  }
  return config.guarantee->value;
}

void choose_processes(const Config& config, Plan& plan, Diagnostics& diagnostics) {
  if (config.workers) {
    plan.workers = std::min(config.workers->value, Layout(plan).threads());
    if (plan.workers < config.workers->value) {
      diagnostics.note(config.workers->line,
                       "'topology.workers' is lowered from {} to {}, the number of threads",
                       config.workers->value, plan.workers);
    }
  }
  plan.ackers = plan.guarantee == Guarantee::at_most_once ? 0 : plan.workers;
  if (config.ackers && plan.ackers > 0) {
    plan.ackers = std::min(config.ackers->value, plan.workers);
    if (plan.ackers < config.ackers->value) {
      diagnostics.note(config.ackers->line,
                       "'topology.acker.executors' is lowered from {} to {}, the number of workers",
                       config.ackers->value, plan.ackers);
    }
  }
}

void note_unfused(Draft& draft) {
  const Layout layout(draft.plan);
  for (const Connection& connection : layout.connections()) {
    const ComponentPlan& sender = draft.plan.components[connection.from];
    const ComponentPlan& bolt = draft.plan.components[connection.to];
    for (const Subscription& input : draft.components[connection.to].inputs) {
      if (connection.fused || input.from != connection.from || input.grouping.type != GroupingType::none)
        continue;
      draft.diagnostics.note(input.grouping.line,
                             "this 'none' is a shuffle: {} cannot run in the threads of {}, as {}",
                             quote(bolt.id), quote(sender.id), connection.why_unfused);
    }
  }
}

}  // namespace

Loaded load(const Source& source, Plugins& plugins) {
  Diagnostics diagnostics(source.file);
  Substitution substitution(source.parameters, source.environment, diagnostics, source.properties);
  const Node root = without_java(with_includes(parse_yaml(source.text, substitution, diagnostics),
                                               source.read_include, substitution, diagnostics),
                                 diagnostics);
  if (root.is(Node::Kind::null))
    diagnostics.fatal(1, "the file is empty; a topology needs 'name' and 'spouts'");
  const Section topology(root, "a topology", {"name", "config", "spouts", "bolts", "streams", "includes"},
                         diagnostics);
  const Config config = read_topology_config(config_entries(topology, source, substitution), diagnostics);
  substitution.report_unused();

  Draft draft{plugins, diagnostics};
  Plan& plan = draft.plan;
  if (const auto name = topology.require("name")) plan.name = name->identifier().value_or("");
  plan.directory = source.directory;
  plan.guarantee = choose_guarantee(config, diagnostics);
  plan.timeout = config.timeout.value_or(plan.timeout);
  plan.checkpoint_interval = config.checkpoint_interval.value_or(plan.checkpoint_interval);
  plan.max_attempts = config.max_attempts.value_or(plan.max_attempts);
  plan.max_dead_letters = config.max_dead_letters.value_or(plan.max_dead_letters);
  plan.state_limit_mb = config.state_limit_mb.value_or(0);
  plan.checkpoint_folder = config.checkpoint_folder.value_or("");

  read_components(topology, config, draft);
  read_subscriptions(topology, draft);
  plan_shapes(draft);
  connect_edges(draft);
  if (diagnostics.error_count() == 0) {
    choose_processes(config, plan, diagnostics);
    note_unfused(draft);
  }
  settle_guarantee(config, draft);
  std::vector<std::string> notes = diagnostics.finish();
  return {std::move(plan), std::move(notes)};
}

}  // namespace gale::topology
