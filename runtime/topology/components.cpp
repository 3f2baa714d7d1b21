#include <algorithm>
#include <map>

#include "topology/draft.hpp"
#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

std::optional<std::uint32_t> read_task_count(const Section& section, std::string_view key) {
  const std::optional<Setting> setting = section.find(key);
  return setting ? setting->count(1, max_tasks, "tasks") : std::nullopt;
}

void size_component(const ComponentDraft& draft, const Config& config, ComponentPlan& component,
                    Diagnostics& diagnostics) {
  const std::uint32_t parallelism = read_task_count(draft.section, "parallelism").value_or(1);
  const std::uint32_t configured = config.tasks ? config.tasks->value : parallelism;
  component.tasks = std::min(read_task_count(draft.section, "numTasks").value_or(configured),
                             config.max_task_parallelism.value_or(max_tasks));
  component.executors = std::min(parallelism, component.tasks);
  if (component.executors < parallelism) {
    diagnostics.note(draft.line, "the parallelism of {} is lowered from {} to {}, its number of tasks",
                     quote(component.id), parallelism, component.executors);
  }
}

class ComponentReader {
 public:
  ComponentReader(const Config& config, Draft& draft) : config_(config), draft_(draft) {}

  void read(const Node& node, bool spout) {
    Diagnostics& diagnostics = draft_.diagnostics;
    static const Names keys{"id",       "plugin", "options", "parallelism",
                            "numTasks", "config", "from",    "grouping"};
    ComponentDraft component{Section(node, spout ? "a spout" : "a bolt", keys, diagnostics), node.line};
    const Section& section = component.section;
    const std::optional<Setting> id = section.require("id");
    component.plugin =
        read_plugin(section, node.line, spout ? GALE_SPOUT : GALE_BOLT, draft_.plugins, diagnostics);

    const std::optional<Setting> own = section.find("config");
    const Config config = read_component_config(
        own ? own->children(Node::Kind::map) : std::span<const Node>(), config_, diagnostics);
    ComponentPlan plan{.id = id ? id->node().text : "", .spout = spout, .plugin = component.plugin.use};
    plan.config = config.values;
    plan.max_pending = config.max_pending.value_or(plan.max_pending);
    if (!spout) plan.tick = config.tick.value_or(plan.tick);
    size_component(component, config, plan, diagnostics);
    charge(plan.tasks, config.weight, node.line);

    // An id that is refused still names its component, so that streams to it raise no more errors.
    if (!id || (!id->identifier() && plan.id.empty())) {
      draft_.lost_components = true;
    } else if (const auto first = by_id_.find(plan.id); first != by_id_.end()) {
      diagnostics.error(id->line(), "duplicate id {}; it is already used on {}", quote(plan.id),
                        diagnostics.place_of(first->second.first.line));
      first->second.first.lost_inputs = true;
      first->second.first.plugin = {};
    } else {
      const std::string key = plan.id;
      by_id_.emplace(key, std::pair(std::move(component), std::move(plan)));
    }
  }

  void finish() {
    std::uint32_t next_task = 1;
    for (auto& [id, both] : by_id_) {
      both.second.first_task = next_task;
      next_task += both.second.tasks;
      draft_.components.push_back(std::move(both.first));
      draft_.plan.components.push_back(std::move(both.second));
    }
  }

 private:
  void charge(std::uint32_t tasks, std::size_t config_bytes, Line line) {
    tasks_ += tasks;
    config_bytes_ += config_bytes;
    if (tasks_ > max_tasks) {
      draft_.diagnostics.fatal(line, "this component takes the topology past the limit of {} tasks",
                               max_tasks);
    }
    // Every component carries its own copy of the config to the workers.
    if (config_bytes_ > max_expanded_bytes) {
      draft_.diagnostics.fatal(line,
                               "the config, counted once for each component, is past the limit of {} MiB",
                               max_expanded_bytes >> 20U);
    }
  }

  const Config& config_;
  Draft& draft_;
  std::map<std::string, std::pair<ComponentDraft, ComponentPlan>> by_id_;
  std::uint32_t tasks_ = 0;
  std::size_t config_bytes_ = 0;
};

}  // namespace

void read_components(const Section& topology, const Config& config, Draft& draft) {
  ComponentReader reader(config, draft);
  for (const bool spout : {true, false}) {
    const char* const key = spout ? "spouts" : "bolts";
    const std::optional<Setting> list = spout ? topology.require(key) : topology.find(key);
    if (list ? !list->node().is(Node::Kind::list) : spout || topology.misspelt(key))
      draft.lost_components = true;
    if (!list) continue;
    if (spout && list->node().is(Node::Kind::list) && list->node().children().empty()) {
      draft.diagnostics.error(list->line(), "a topology needs at least one spout");
      draft.lost_components = true;
    }
    for (const Node& node : list->children(Node::Kind::list)) reader.read(node, spout);
  }
  reader.finish();
}

}  // namespace gale::topology
