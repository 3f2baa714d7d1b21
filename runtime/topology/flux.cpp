#include "topology/flux.hpp"

#include <algorithm>
#include <array>

#include "topology/section.hpp"
#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

using Kind = Node::Kind;
using Nodes = std::vector<Node>;

constexpr const char* shell_spout = "org.apache.storm.flux.wrappers.spouts.FluxShellSpout";
constexpr const char* shell_bolt = "org.apache.storm.flux.wrappers.bolts.FluxShellBolt";
constexpr std::array object_keys{"className",  "constructorArgs", "configMethods",
                                 "properties", "factory",         "factoryArgs"};

/// By a class's name without its package.
constexpr std::array<std::pair<std::string_view, std::string_view>, 17> counterparts{{
    {"TestWordSpout", "the plugin 'generate'"},
    {"RandomSentenceSpout", "the plugin 'generate'"},
    {"HdfsSpout", "the plugin 'file', on a mounted file system,"},
    {"HdfsBolt", "the plugin 'file', on a mounted file system,"},
    {"LogInfoBolt", "the plugin 'file', with the path '-',"},
    {"PrinterBolt", "the plugin 'file', with the path '-',"},
    {"SplitSentenceBolt", "the plugin 'split'"},
    {"TestWordCounter", "the plugin 'count'"},
    {"WordCountBolt", "the plugin 'count'"},
    {"RollingCountBolt", "the plugin 'window'"},
    {"JoinBolt", "the plugin 'join'"},
    {"RedisStoreBolt", "the plugin 'redis'"},
    {"RedisLookupBolt", "the plugin 'redis', with 'into',"},
    {"RedisFilterBolt", "the plugin 'redis', with a 'map' after it,"},
    {"ShellSpout", "the plugin 'shell'"},
    {"ShellBolt", "the plugin 'shell'"},
    {"PartialKeyGrouping", "the grouping 'partial_key'"},
}};

void refuse_class(const Node& object, Diagnostics& diagnostics) {
  const Node* const name = object.find("className");
  if (name == nullptr) {
    diagnostics.error(object.line, "Gale does not run Java objects");
    return;
  }
  if (name->is(Kind::broken)) return;
  const std::string simple = name->text.substr(name->text.find_last_of(".$") + 1);
  const auto* const known =
      std::ranges::find(counterparts, simple, &std::pair<std::string_view, std::string_view>::first);
  diagnostics.error(name->line, "Gale does not run the Java class '{:.200}'{}", name->text,
                    known != counterparts.end() ? fmt::format("; {} does its job", known->second) : "");
}

Node entry(std::string key, Node value) {
  value.key = std::move(key);
  return value;
}

Node map_at(Line line, Nodes entries) {
  Node map{.kind = Kind::map, .line = line};
  return map.with(std::move(entries));
}

/// A later one takes the place of an earlier, as a later call does in Java.
void set_entry(Nodes& entries, const std::string& key, const Node& value) {
  std::erase_if(entries, [&](const Node& known) { return known.key == key; });
  entries.push_back(entry(key, value));
}

class ShellWrapper {
 public:
  ShellWrapper(const Node& object, Diagnostics& diagnostics) : object_(object), diagnostics_(diagnostics) {}

  /// The entries that stand for its Java keys, and for any `options` and `config` beside them.
  Nodes translate() {
    const std::size_t errors = diagnostics_.error_count();
    const Line line = object_.find("className")->line;
    std::ranges::copy(children_of("config", Kind::map), std::back_inserter(config_));
    std::ranges::copy(children_of("options", Kind::map), std::back_inserter(options_));
    const std::span<const Node> arguments = children_of("constructorArgs", Kind::list);
    if (arguments.empty() || arguments.size() > 2 || !arguments[0].is(Kind::list))
      diagnostics_.error(
          line,
          "its 'constructorArgs' must be a command and perhaps fields, as in [[python3, split.py], [word]]");
    if (!arguments.empty()) set_entry(options_, "command", arguments[0]);
    if (arguments.size() > 1) set_entry(options_, "fields", arguments[1]);
    for (const Node& method : children_of("configMethods", Kind::list)) call(method);
    for (const char* const key : {"properties", "factory", "factoryArgs", "plugin"}) {
      if (const Node* const given = object_.find(key))
        diagnostics_.error(given->line, "a Flux shell component has no '{}'", key);
    }
    if (!streams_.empty()) set_entry(options_, "streams", map_at(streams_.front().line, streams_));
    const Kind plugin = diagnostics_.error_count() == errors ? Kind::scalar : Kind::broken;
    return {entry("plugin", {.kind = plugin, .line = line, .text = "shell"}),
            entry("options", map_at(line, options_)), entry("config", map_at(line, config_))};
  }

 private:
  std::span<const Node> children_of(const char* key, Kind kind) {
    const Node* const given = object_.find(key);
    return given != nullptr ? Setting(*given, quote(key), diagnostics_).children(kind)
                            : std::span<const Node>();
  }

  void call(const Node& method) {
    const Section section(method, "a config method", {"name", "args"}, diagnostics_);
    const std::optional<Setting> name = section.require("name");
    const std::optional<Setting> given = section.require("args");
    const auto which =
        name ? name->choice({"setDefaultStream", "setNamedStream", "addComponentConfig"}) : std::nullopt;
    if (!which || !given) return;
    const std::span<const Node> arguments = given->children(Kind::list);
    const bool is_named = *which > 0;
    if (arguments.size() != (is_named ? 2U : 1U) || arguments[0].is(Kind::scalar) != is_named) {
      constexpr std::array examples{"[[word, count]]", "[errors, [line, reason]]", "[key, value]"};
      diagnostics_.error(given->line(), "the 'args' of {} must be as in {}", name->node().text,
                         examples.at(*which));
    } else if (*which == 2) {
      set_entry(config_, arguments[0].text, arguments[1]);
    } else if (is_named && arguments[0].text != "default") {
      set_entry(streams_, arguments[0].text, arguments[1]);
    } else {
      set_entry(options_, "fields", arguments.back());
    }
  }

  const Node& object_;
  Diagnostics& diagnostics_;
  Nodes options_;
  Nodes streams_;
  Nodes config_;
};

Node translate_component(const Node& object, bool is_spout, Diagnostics& diagnostics) {
  const Node* const name = object.find("className");
  if (name == nullptr) return object;
  Nodes entries{entry("plugin", {.kind = Kind::broken, .line = name->line})};
  if (name->text == (is_spout ? shell_spout : shell_bolt))
    entries = ShellWrapper(object, diagnostics).translate();
  else if (name->text == shell_spout || name->text == shell_bolt)
    diagnostics.error(name->line, "this class belongs under '{}'", is_spout ? "bolts" : "spouts");
  else
    refuse_class(object, diagnostics);
  for (const Node& other : object.children()) {
    if (std::ranges::count(object_keys, other.key) + std::ranges::count(entries, other.key, &Node::key) == 0)
      entries.push_back(other);
  }
  return object.with(std::move(entries));
}

Node translate_stream(const Node& stream, Diagnostics& diagnostics) {
  const Node* const grouping = stream.find("grouping");
  const Node* const custom = grouping != nullptr ? grouping->find("customClass") : nullptr;
  if (custom == nullptr) return stream;
  refuse_class(*custom, diagnostics);
  Nodes inner(grouping->children().begin(), grouping->children().end());
  std::erase_if(inner, [](const Node& known) { return known.key == "customClass"; });
  set_entry(inner, "type", {.kind = Kind::broken, .line = custom->line});
  Nodes entries(stream.children().begin(), stream.children().end());
  set_entry(entries, "grouping", grouping->with(std::move(inner)));
  return stream.with(std::move(entries));
}

}  // namespace

Node without_java(const Node& root, Diagnostics& diagnostics) {
  if (!root.is(Kind::map)) return root;
  if (const Node* const source = root.find("topologySource")) {
    const Node* const name = source->find("className");
    diagnostics.fatal(
        source->line,
        "Gale does not run the Java class '{:.200}'; write its topology as 'spouts', 'bolts' and 'streams'",
        name != nullptr ? name->text : "");
  }
  Nodes entries;
  for (const Node& part : root.children()) {
    if (part.key == "components" || part.key == "workerHooks") {
      for (const Node& object : Setting(part, quote(part.key), diagnostics).children(Kind::list))
        refuse_class(object, diagnostics);
      continue;
    }
    Nodes items(part.children().begin(), part.children().end());
    for (Node& item : part.is(Kind::list) ? std::span(items) : std::span<Node>()) {
      if (part.key == "streams") item = translate_stream(item, diagnostics);
      if (part.key == "spouts" || part.key == "bolts")
        item = translate_component(item, part.key == "spouts", diagnostics);
    }
    entries.push_back(part.is(Kind::list) ? part.with(std::move(items)) : part);
  }
  return root.with(std::move(entries));
}

}  // namespace gale::topology
