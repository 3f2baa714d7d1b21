#include <algorithm>
#include <map>

#include "topology/context.hpp"
#include "topology/draft.hpp"
#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

bool has_name(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

class Connector {
 public:
  explicit Connector(Draft& draft) : draft_(draft), plan_(draft.plan), diagnostics_(draft.diagnostics) {
    for (const ComponentDraft& component : draft.components) {
      trusted_.push_back(has_fixed_streams(component) || is_sound(component));
    }
  }

  void connect(std::uint32_t to) {
    const ComponentDraft& component = draft_.components[to];
    const ShapeSpec none;
    const ShapeSpec& shape = component.planned.shape ? *component.planned.shape : none;
    bool whole = is_sound(component);
    std::optional<std::pair<Names, Line>> partition;
    for (const Subscription& input : component.inputs) {
      const Names fields = grouping_fields(input.grouping, shape.key);
      std::optional<Edge> edge = trusted_[input.from] ? edge_for(plan_, input, to, fields) : std::nullopt;
      if (!edge && trusted_[input.from]) refuse_stream(input);
      const Names needed = needed_of(shape, &input - component.inputs.data());
      whole = edge && carries(input, *edge, needed, "bolt " + id(to), input.line) && whole;
      if (!input.grouping.sound) continue;
      if (edge && !carries(input, *edge, input.grouping.fields, "the grouping", input.grouping.line))
        continue;
      if (!shape.needs_one_task && !shape.key.empty() && plan_.components[to].tasks > 1)
        check_key(input, to, fields, shape.key, partition);
      if (edge) add(input, std::move(*edge));
    }
    if (whole && !component.planned.shape) {
      diagnostics_.error(component.line, "{} {}: {}", plan_.components[to].spout ? "spout" : "bolt", id(to),
                         component.planned.refusal);
    }
    trusted_[to] = has_fixed_streams(component) || (whole && component.planned.shape);
  }

 private:
  static Names needed_of(const ShapeSpec& shape, std::size_t input) {
    Names needed = shape.inputs;
    needed.insert(needed.end(), shape.key.begin(), shape.key.end());
    if (!shape.time.fields.empty()) needed.push_back(shape.time.field_of(input));
    return needed;
  }

  static bool is_sound(const ComponentDraft& component) {
    return component.plugin.sound && !component.lost_inputs;
  }

  /// Its streams are the same whatever its inputs and options, so faults in those do not spread.
  static bool has_fixed_streams(const ComponentDraft& component) {
    return component.planned.shape && !component.planned.shape->streams.empty() &&
           same_streams(component.planned.shape->streams, component.plugin.spec->shape.streams);
  }

  /// Fields of the key are put in the key's order, so that all inputs hash them alike.
  static Names grouping_fields(const GroupingDraft& grouping, const Names& key) {
    if (!grouping.type) return key;
    Names fields = grouping.fields;
    std::ranges::stable_sort(fields, {},
                             [&](const std::string& f) { return std::ranges::find(key, f) - key.begin(); });
    return fields;
  }

  [[nodiscard]] std::string id(std::uint32_t index) const { return quote(plan_.components[index].id); }
  [[nodiscard]] const Names& fields_of(const Edge& edge) const { return stream_of(plan_, edge).fields; }
  [[nodiscard]] std::string source(const Subscription& input) const {
    return input.stream == "default" ? id(input.from)
                                     : quote(plan_.components[input.from].id + "." + input.stream);
  }

  void refuse_stream(const Subscription& input) {
    Names known;
    for (const StreamPlan& stream : plan_.components[input.from].streams) known.push_back(stream.name);
    diagnostics_.error(input.line, "{} has no stream {}{}", id(input.from), quote(input.stream),
                       suggestion(input.stream, known, "its streams are"));
  }

  /// Reports those of `needed` that the edge does not carry. `who` needs them.
  bool carries(const Subscription& input, const Edge& edge, const Names& needed, const std::string& who,
               Line line) {
    const std::size_t errors = diagnostics_.error_count();
    for (const std::string& field : needed) {
      if (has_name(fields_of(edge), field)) continue;
      diagnostics_.error(line, "{} needs the field {}, which {} does not emit{}", who, quote(field),
                         source(input), suggestion(field, fields_of(edge), "its fields are"));
    }
    return diagnostics_.error_count() == errors;
  }

  /// All inputs must go to one task, or be split by the same fields of the key. `partition` has those
  /// of the first input, none for global.
  void check_key(const Subscription& input, std::uint32_t to, const Names& fields, const Names& key,
                 std::optional<std::pair<Names, Line>>& partition) {
    const GroupingType type = input.grouping.type.value_or(GroupingType::fields);
    const auto stray = std::ranges::find_if(fields, [&](const std::string& f) { return !has_name(key, f); });
    std::string cause;
    if (type == GroupingType::partial_key) {
      cause = "partial_key sends each key to two tasks";
    } else if (type != GroupingType::fields && type != GroupingType::global) {
      cause = fmt::format("the grouping {} could send one key to two tasks", name_of(type));
    } else if (stray != fields.end()) {
      cause = fmt::format("grouping by {} could send one key to two tasks", quote(*stray));
    } else if (!partition) {
      partition = {fields, input.grouping.line};
    } else if (partition->first != fields) {
      cause = fmt::format("this grouping differs from the one on {}, so one key could go to two tasks",
                          diagnostics_.place_of(partition->second));
    }
    if (cause.empty()) return;
    diagnostics_.error(input.grouping.line,
                       "bolt {} keeps state by the key [{}] in {} tasks, and {}; leave 'grouping' out, or "
                       "group every input by the same fields of the key",
                       id(to), listed(key), plan_.components[to].tasks, cause);
  }

  void send_to_one_task(const Subscription& input, Edge& edge) {
    if (plan_.components[edge.to].tasks == 1) return;
    diagnostics_.note(input.line, "bolt {} needs all its input in one task, so its other tasks get none",
                      id(edge.to));
    edge.grouping = GroupingType::global;
    edge.key.clear();
  }

  void add(const Subscription& input, Edge edge) {
    const Line line = input.grouping.line;
    if (plan_.components[edge.to].needs_one_task) send_to_one_task(input, edge);
    if (edge.grouping == GroupingType::partial_key && input.grouping.fields.empty()) {
      if (fields_of(edge).empty()) diagnostics_.error(line, "{} has no field to group by", source(input));
      edge.key = {0};
    }
    if (edge.grouping == GroupingType::custom) check_custom(input, edge);

    const bool direct = edge.grouping == GroupingType::direct;
    const auto& first = first_subscribers_.try_emplace({edge.from, edge.stream}, direct, line).first->second;
    if (first.first != direct) {
      diagnostics_.error(line,
                         "{} has both direct subscribers and others; see {}. Give each kind its own stream",
                         source(input), diagnostics_.place_of(first.second));
    }
    plan_.edges.push_back(std::move(edge));
  }

  void check_custom(const Subscription& input, const Edge& edge) {
    const Planned planned = plan_plugin(input.grouping.custom, grouping_context(plan_, edge), draft_.plugins);
    const std::string who = "grouping " + quote(edge.custom.name);
    if (planned.shape) {
      carries(input, edge, planned.shape->inputs, who, input.grouping.line);
    } else {
      diagnostics_.error(input.grouping.line, "{}: {}", who, planned.refusal);
    }
  }

  Draft& draft_;
  Plan& plan_;
  Diagnostics& diagnostics_;
  /// Whether a component's streams are what they would be in a file without faults.
  std::vector<bool> trusted_;
  /// For each component and stream: whether its first subscriber is direct, and where that is.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<bool, Line>> first_subscribers_;
};

}  // namespace

void connect_edges(Draft& draft) {
  Connector connector(draft);
  for (const std::uint32_t index : draft.order) connector.connect(index);
}

}  // namespace gale::topology
