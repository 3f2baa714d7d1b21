#include "topology/plugins.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.hpp"
#include "topology/scalars.hpp"
#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

constexpr std::array option_type_names{"string",   "int",     "float", "bool",
                                       "duration", "strings", "any",   "extent"};

// A plugin in C may leave out whatever it has no use for.
std::string text_or_empty(Value value) { return value.is_null() ? "" : std::string(value.text()); }
Names texts_or_empty(Value value) { return value.is_null() ? Names() : value.texts(); }
Values items_or_empty(Value value) { return value.is_null() ? Values() : value.items(); }
bool is_true(Value value) { return !value.is_null() && value.boolean(); }

void require_distinct(const Names& names, const std::string& what) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) throw Error("{} {} is declared twice", what, quote(name));
  }
}

StreamPlan read_stream(Value name, Value fields) {
  StreamPlan stream{std::string(name.text()), fields.texts()};
  if (stream.name.empty() || stream.name.starts_with("__")) {
    throw Error("a stream cannot be called {}: its name must not be empty or start with '__'",
                quote(stream.name));
  }
  if (stream.fields.size() > max_fields) {
    throw Error("stream {} is past the limit of {} fields", quote(stream.name), max_fields);
  }
  require_distinct(stream.fields, fmt::format("in stream {}, the field", quote(stream.name)));
  return stream;
}

TimePlan read_time(Value time) {
  const auto duration = [&](std::string_view key, Duration fallback) {
    return time[key].is_null() ? fallback : std::max(Duration(time[key].integer()), Duration::zero());
  };
  return {!time.is_null(), texts_or_empty(time["fields"]), duration("lateness", default_lateness),
          duration("idle", default_idle)};
}

OptionSpec read_option_spec(Value facts) {
  const std::string name(facts["name"].text());
  const auto* const type = std::ranges::find(option_type_names, facts["type"].text());
  if (type == option_type_names.end()) {
    throw Error("option {} has the unknown type {}", quote(name), quote(facts["type"].text()));
  }
  return {.name = name,
          .type = static_cast<OptionType>(type - option_type_names.begin()),
          .help = text_or_empty(facts["help"]),
          .required = is_true(facts["required"]),
          .fallback = facts["default"],
          .choices = texts_or_empty(facts["choices"]),
          .minimum = facts["minimum"].is_null() ? std::nullopt : std::optional(facts["minimum"].real()),
          .secret = is_true(facts["secret"])};
}

}  // namespace

std::string_view name_of(OptionType type) { return option_type_names.at(static_cast<std::size_t>(type)); }

std::string_view name_of(gale_kind kind) {
  static constexpr std::array names{"spout", "bolt", "grouping"};
  return names.at(kind);
}

std::string format_minimum(const OptionSpec& option) {
  if (option.type != OptionType::duration) return fmt::format("{}", *option.minimum);
  return format_duration(Duration(static_cast<std::int64_t>(*option.minimum)));
}

StatePlan read_state(Value state) {
  const std::string name(state["name"].text());
  constexpr std::array kinds{StateKind::keyed, StateKind::slotted, StateKind::task, StateKind::position};
  const auto* const kind =
      std::ranges::find_if(kinds, [&](StateKind known) { return state["kind"] == name_of(known); });
  if (kind == kinds.end()) throw Error("the state {} is of an unknown kind", quote(name));
  return {.name = name,
          .kind = *kind,
          .type = text_or_empty(state["type"]),
          .version = state["version"].is_null() ? 1 : static_cast<std::uint32_t>(state["version"].integer()),
          .migrates = is_true(state["migrates"]),
          .merges = is_true(state["merges"])};
}

Data state_facts(const StatePlan& state) {
  return Data::map({{"name", state.name},
                    {"kind", name_of(state.kind)},
                    {"type", state.type},
                    {"version", state.version},
                    {"migrates", state.migrates},
                    {"merges", state.merges}});
}

ShapeSpec read_shape(Value shape) {
  ShapeSpec spec{.inputs = texts_or_empty(shape["inputs"]),
                 .key = texts_or_empty(shape["key"]),
                 .time = read_time(shape["time"]),
                 .passes = texts_or_empty(shape["passes"]),
                 .needs_one_task = is_true(shape["needs_one_task"]),
                 .accumulates = is_true(shape["accumulates"]),
                 .commits = is_true(shape["commits"]),
                 .idempotent = is_true(shape["idempotent"]),
                 .cannot_commit = text_or_empty(shape["cannot_commit"]),
                 .cannot_rewind = text_or_empty(shape["cannot_rewind"])};
  const Values streams = items_or_empty(shape["streams"]);
  Names names;
  for (std::size_t i = 0; i + 1 < streams.size(); i += 2) {
    spec.streams.push_back(read_stream(streams[i], streams[i + 1]));
    names.push_back(spec.streams.back().name);
  }
  require_distinct(std::exchange(names, {}), "the stream");
  for (const Value& state : items_or_empty(shape["states"]))
    names.push_back(spec.states.emplace_back(read_state(state)).name);
  require_distinct(names, "the state");
  return spec;
}

PluginSpec read_description(std::string name, gale_kind kind, std::string file, Value description) {
  PluginSpec spec{.name = std::move(name),
                  .kind = kind,
                  .file = std::move(file),
                  .summary = text_or_empty(description["summary"]),
                  .shape = read_shape(description["shape"])};
  Names names;
  for (const Value& option : items_or_empty(description["options"])) {
    spec.options.push_back(read_option_spec(option));
    names.push_back(spec.options.back().name);
  }
  require_distinct(names, "the option");
  return spec;
}

}  // namespace gale::topology
