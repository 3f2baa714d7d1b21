#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "topology/draft.hpp"
#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

std::optional<GroupingType> read_grouping_type(const Setting& setting) {
  Names names;
  for (std::uint8_t i = 0; i <= static_cast<std::uint8_t>(GroupingType::custom); ++i) {
    names.emplace_back(name_of(static_cast<GroupingType>(i)));
  }
  const std::optional<std::size_t> index = setting.choice(names);
  return index ? std::optional(static_cast<GroupingType>(*index)) : std::nullopt;
}

void read_grouping_fields(const Setting& args, GroupingDraft& grouping, Diagnostics& diagnostics) {
  const std::optional<Names> fields = args.texts();
  if (!fields) {
    grouping.sound = false;
  } else if (!fields->empty() && grouping.type != GroupingType::fields &&
             grouping.type != GroupingType::partial_key) {
    diagnostics.error(args.line(), "only the groupings fields and partial_key take 'args'");
  } else if (std::set(fields->begin(), fields->end()).size() != fields->size()) {
    diagnostics.error(args.line(), "'args' names a field twice");
  } else {
    grouping.fields = *fields;
  }
}

void read_grouping_map(const Node& node, GroupingDraft& grouping, Draft& draft) {
  const Section section(node, "a grouping", {"type", "args", "streamId", "plugin", "options"},
                        draft.diagnostics);
  if (const auto stream = section.find("streamId")) grouping.stream = stream->text();
  // A map that only picks a stream leaves the grouping to the default.
  const bool picks_stream_only = grouping.stream && node.children().size() == 1;
  const std::optional<Setting> type = picks_stream_only ? std::nullopt : section.require("type");
  if (type) grouping.type = read_grouping_type(*type);
  grouping.sound = picks_stream_only || grouping.type;
  if (!grouping.type) return;

  if (const auto args = section.find("args")) read_grouping_fields(*args, grouping, draft.diagnostics);
  if (grouping.type == GroupingType::custom) {
    grouping.custom = read_plugin(section, node.line, GALE_GROUPING, draft.plugins, draft.diagnostics);
    grouping.sound = grouping.custom.sound;
  } else if (section.find("plugin") || section.find("options")) {
    draft.diagnostics.error(node.line, "only a custom grouping takes 'plugin' and 'options'");
  }
}

GroupingDraft read_grouping(const Section& section, Line line, Draft& draft) {
  const std::optional<Setting> setting = section.find("grouping");
  GroupingDraft grouping{.line = setting ? setting->line() : line};
  if (!setting) return grouping;
  const std::size_t errors = draft.diagnostics.error_count();
  if (setting->node().is(Node::Kind::map)) {
    read_grouping_map(setting->node(), grouping, draft);
  } else {
    grouping.type = read_grouping_type(*setting);
    grouping.sound = grouping.type.has_value();
    if (grouping.type == GroupingType::custom) {
      draft.diagnostics.error(grouping.line, "a custom grouping is written {{type: custom, plugin: NAME}}");
    }
  }
  grouping.sound = grouping.sound && draft.diagnostics.error_count() == errors;
  if (grouping.sound && grouping.type == GroupingType::fields && grouping.fields.empty()) {
    draft.diagnostics.note(grouping.line,
                           "a fields grouping without 'args' is global: one task gets every tuple");
    grouping.type = GroupingType::global;
  }
  return grouping;
}

class SubscriptionReader {
 public:
  explicit SubscriptionReader(Draft& draft) : draft_(draft), diagnostics_(draft.diagnostics) {
    for (const ComponentPlan& component : draft.plan.components) ids_.push_back(component.id);
  }

  void read_shorthand(std::uint32_t to) {
    ComponentDraft& bolt = draft_.components[to];
    const std::optional<Setting> from = bolt.section.find("from");
    if (bolt.section.misspelt("from")) bolt.lost_inputs = true;
    if (from) {
      subscribe(*from, can_receive(to, from->line()) ? std::optional(to) : std::nullopt,
                read_grouping(bolt.section, from->line(), draft_));
    } else if (const auto grouping = bolt.section.find("grouping"); grouping && !bolt.lost_inputs) {
      diagnostics_.error(grouping->line(), "'grouping' belongs beside a 'from'");
    }
  }

  /// Returns whether it is known which bolt the entry was meant for.
  bool read_stream(const Node& node) {
    const Section section(node, "a stream", {"from", "to", "grouping", "name"}, diagnostics_);
    const std::optional<Setting> from = section.require("from");
    const std::optional<Setting> target = section.require("to");
    const std::optional<std::string> id = target ? target->text() : std::nullopt;
    std::optional<std::uint32_t> to = target && id ? find(*id, target->line()) : std::nullopt;
    if (to && target && !can_receive(*to, target->line())) to.reset();
    const GroupingDraft grouping = read_grouping(section, node.line, draft_);
    if (from) {
      subscribe(*from, to, grouping);
    } else if (to) {
      draft_.components[*to].lost_inputs = true;
    }
    return to.has_value();
  }

 private:
  std::optional<std::uint32_t> find(const std::string& id, Line line) {
    const auto found = std::ranges::lower_bound(ids_, id);
    if (found != ids_.end() && *found == id) return static_cast<std::uint32_t>(found - ids_.begin());
    if (!draft_.lost_components) {
      diagnostics_.error(line, "unknown component {}{}", quote(id),
                         suggestion(id, ids_, "the components are"));
    }
    return std::nullopt;
  }

  bool can_receive(std::uint32_t to, Line line) {
    const bool spout = draft_.plan.components[to].spout;
    if (spout && !draft_.components[to].lost_inputs) {
      diagnostics_.error(line, "{} is a spout, and a spout has no inputs", quote(ids_[to]));
    }
    return !spout;
  }

  void subscribe(const Setting& sources, std::optional<std::uint32_t> to, const GroupingDraft& grouping) {
    for (const Setting& source : sources.one_or_more()) {
      std::optional<Subscription> input = read_source(source, grouping);
      if (!to) continue;
      if (!input) {
        draft_.components[*to].lost_inputs = true;
      } else if (const auto [first, added] =
                     seen_.emplace(std::tuple(input->from, input->stream, *to), input->line);
                 !added) {
        diagnostics_.error(input->line, "{} already subscribes to stream {} of {} on {}", quote(ids_[*to]),
                           quote(input->stream), quote(ids_[input->from]),
                           diagnostics_.place_of(first->second));
      } else if (seen_.size() > max_edges) {
        diagnostics_.fatal(input->line, "the topology is past the limit of {} subscriptions", max_edges);
      } else {
        draft_.components[*to].inputs.push_back(std::move(*input));
      }
    }
  }

  /// ID or ID.STREAM.
  std::optional<Subscription> read_source(const Setting& source, const GroupingDraft& grouping) {
    const std::optional<std::string> text = source.text();
    if (!text) return std::nullopt;
    const std::size_t dot = std::ranges::binary_search(ids_, *text) ? std::string::npos : text->find('.');
    const std::optional<std::uint32_t> from = find(text->substr(0, dot), source.line());
    if (!from) return std::nullopt;
    const std::string stream =
        dot == std::string::npos ? grouping.stream.value_or("default") : text->substr(dot + 1);
    if (grouping.stream.value_or(stream) != stream) {
      diagnostics_.error(source.line(), "'from' and 'streamId' name different streams");
      return std::nullopt;
    }
    return Subscription{source.line(), *from, stream, grouping};
  }

  Draft& draft_;
  Diagnostics& diagnostics_;
  Names ids_;
  std::map<std::tuple<std::uint32_t, std::string, std::uint32_t>, Line> seen_;
};

}  // namespace

void read_subscriptions(const Section& topology, Draft& draft) {
  SubscriptionReader reader(draft);
  for (std::uint32_t i = 0; i < draft.components.size(); ++i) reader.read_shorthand(i);

  const std::optional<Setting> streams = topology.find("streams");
  bool all_placed = streams ? streams->node().is(Node::Kind::list) : !topology.misspelt("streams");
  for (const Node& node : streams ? streams->children(Node::Kind::list) : std::span<const Node>()) {
    all_placed = reader.read_stream(node) && all_placed;
  }
  for (std::uint32_t i = 0; i < draft.components.size(); ++i) {
    ComponentDraft& bolt = draft.components[i];
    if (draft.plan.components[i].spout || !bolt.inputs.empty() || bolt.lost_inputs) continue;
    bolt.lost_inputs = true;
    if (all_placed) {
      draft.diagnostics.error(bolt.line, "bolt {} has no input; give it a 'from', or an entry in 'streams'",
                              quote(draft.plan.components[i].id));
    }
  }
}

}  // namespace gale::topology
