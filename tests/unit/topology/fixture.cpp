#include "fixture.hpp"

#include <absl/strings/str_split.h>

#include <gale/position.hpp>
#include <gale/state.hpp>

namespace gale::topology {
namespace {

Names all_input_fields(const Context& context) {
  Names fields;
  for (const Input& input : context.inputs()) {
    for (const std::string& field : input.fields) {
      if (std::ranges::find(fields, field) == fields.end()) fields.push_back(field);
    }
  }
  return fields;
}

void describe_typed(Description& d) {
  d.option<std::string>("text", "hello", "");
  d.optional<std::string>("format", "").choices({"csv", "jsonl"});
  d.optional<std::int64_t>("int", "").at_least(-100);
  d.optional<double>("float", "");
  d.optional<bool>("bool", "");
  d.option<Duration>("wait", 1s, "").at_least(1e6);
  d.optional<Names>("names", "");
  d.optional<Data>("any", "");
  d.optional<std::int64_t>("pin", "").secret();
}

}  // namespace

DescribedPlugins::DescribedPlugins() {
  add(
      "source", GALE_SPOUT, [](Description& d) { d.option<Names>("fields", {"a", "b", "c"}, ""); },
      [](const Context& c, Shape& s) { s.output(c.option<Names>("fields")).stream("side", {"x"}); });
  add("stdin", GALE_SPOUT, [](Description& d) { d.output({"line"}).cannot_rewind("it reads a pipe"); });
  add("split", GALE_BOLT, [](Description& d) { d.input("a").output({"word"}); });
  add(
      "count", GALE_BOLT, [](Description& d) { d.required<Names>("key", "What to count."); },
      [](const Context& c, Shape& s) { s.key(c.option<Names>("key")).accumulates().output({"count"}); });
  add(
      "pass", GALE_BOLT, [](Description& d) { d.option<Names>("add", {}, ""); },
      [](const Context& c, Shape& s) {
        Names fields = all_input_fields(c);
        for (const std::string& field : c.option<Names>("add")) {
          if (std::ranges::find(fields, field) == fields.end()) fields.push_back(field);
        }
        s.output(fields);
      });
  add(
      "pair", GALE_BOLT, [](Description& d) { d.output({"both"}); },
      [](const Context& c, Shape&) {
        if (c.inputs().size() != 2) throw Error("it needs two inputs");
      });
  add(
      "widen", GALE_BOLT, [](Description&) {},
      [](const Context& c, Shape& s) {
        s.output({std::to_string(c.inputs().size()) + all_input_fields(c).back()});
      });
  add("log", GALE_SPOUT,
      [](Description& d) { d.output({"a"}).cannot_rewind("it is a pipe").position("offset"); });
  add("hoard", GALE_SPOUT, [](Description& d) { d.output({"a"}).state<int>("seen"); });
  add(
      "keep", GALE_BOLT, [](Description& d) { d.option<Names>("key", {"a"}, ""); },
      [](const Context& c, Shape& s) { s.key(c.option<Names>("key")).output({"a"}).state<int>("seen"); });
  add("seek", GALE_BOLT, [](Description& d) { d.position("offset"); });
  add("commit", GALE_BOLT, [](Description& d) { d.commits(); });
  add("upsert", GALE_BOLT, [](Description& d) { d.idempotent(); });
  add("sink", GALE_BOLT, [](Description&) {});
  add("typed", GALE_BOLT, describe_typed);
  add(
      "picky", GALE_BOLT, [](Description& d) { d.required<std::string>("token", "").secret(); },
      [](const Context& c, Shape&) { throw Error("bad token {}", c.option<std::string>("token")); });
  add(
      "modulo", GALE_GROUPING, [](Description& d) { d.option<std::string>("field", "a", ""); },
      [](const Context& c, Shape& s) {
        if (c.task_count() < 2) throw Error("it needs two tasks");
        s.input(c.option<std::string>("field"));
      });
}

void DescribedPlugins::add(const std::string& name, gale_kind kind,
                           const std::function<void(Description&)>& describe, const Planner& planner) {
  Description description;
  describe(description);
  specs_.push_back(read_description(name, kind, "/plugins/" + name + ".so", description.description()));
  planners_[name] = {description, planner};
}

ShapeSpec DescribedPlugins::plan(const PluginSpec& plugin, const Data& context) {
  contexts[std::string(context["component"].text())] = context;
  auto [description, planner] = planners_.at(plugin.name);
  if (planner) planner(Context(nullptr, context), description);
  return read_shape(description.to_data());
}

Source source_of(const std::string& text, const Parameters& parameters) {
  return {.file = "t.yaml", .directory = "/topologies", .text = text, .parameters = parameters};
}

Loaded loaded(const Source& source) {
  static DescribedPlugins plugins;
  return load(source, plugins);
}

Plan plan_of(const std::string& text, const Parameters& parameters) {
  return loaded(source_of(text, parameters)).plan;
}

Names errors_of(const Source& source) {
  try {
    loaded(source);
    return {};
  } catch (const TopologyError& error) {
    return absl::StrSplit(error.what(), '\n');
  }
}

Names errors_of(const std::string& text, const Parameters& parameters) {
  return errors_of(source_of(text, parameters));
}

const ComponentPlan& component_of(const Plan& plan, const std::string& id) {
  return plan.components.at(std::ranges::find(plan.components, id, &ComponentPlan::id) -
                            plan.components.begin());
}

std::string with_options(const std::string& options) {
  return head + "bolts: [{id: b, plugin: typed, from: s, options: {" + options + "}}]\n";
}

Data options_of(const std::string& options, const Parameters& parameters) {
  return component_of(plan_of(with_options(options), parameters), "b").plugin.options;
}

testing::Matcher<Names> only(Line line, const std::string& text) {
  const std::string place = line == command_line ? "command line: " : fmt::format("t.yaml:{}: ", line);
  return ElementsAre(AllOf(testing::StartsWith(place), HasSubstr(text)));
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace gale::topology
