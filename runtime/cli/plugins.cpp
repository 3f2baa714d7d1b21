// `gale plugins`: what is on the plugin search path.
#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <gale/kit/json.hpp>

#include "base/secrets.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/topology_flags.hpp"
#include "plugin/catalog.hpp"
#include "topology/scalars.hpp"
#include "topology/spelling.hpp"

namespace gale::cli {
namespace {

using topology::OptionSpec;
using topology::PluginSpec;

/// As a topology file would spell it; null if there is none.
Data shown_default(const OptionSpec& option) {
  const Data& value = option.fallback;
  if (value.is_null()) return value;
  if (option.secret && value != Value("")) return "***";
  if (option.type == topology::OptionType::duration && value.is(GALE_INT)) {
    return topology::format_duration(Duration(value.integer()));
  }
  return value.is(GALE_STRING) ? Data(mask_secrets(value.text())) : value;
}

std::vector<std::string> option_row(const OptionSpec& option) {
  const Data fallback = shown_default(option);
  std::string help = option.help;
  if (!option.choices.empty()) help += " One of: " + absl::StrJoin(option.choices, ", ") + ".";
  if (option.minimum) help += " At least " + topology::format_minimum(option) + ".";
  if (option.secret) help += " Secret.";
  const std::string unset = option.required ? "required" : "-";
  return {option.name, std::string(name_of(option.type)), fallback.is_null() ? unset : kit::to_json(fallback),
          help};
}

std::string plugin_page(const PluginSpec& plugin) {
  Table facts{{"File:", plugin.file}};
  if (!plugin.shape.inputs.empty()) facts.push_back({"Reads:", absl::StrJoin(plugin.shape.inputs, ", ")});
  if (!plugin.shape.key.empty()) facts.push_back({"Key:", absl::StrJoin(plugin.shape.key, ", ")});
  for (const topology::StatePlan& state : plugin.shape.states) {
    facts.push_back({state.kind == topology::StateKind::position ? "Position:" : "State:",
                     fmt::format("{} ({}, version {})", state.name, state.type, state.version)});
  }
  for (const auto& [name, fields] : plugin.shape.streams) {
    facts.push_back({name == "default" ? "Emits:" : "Emits on " + name + ":", topology::listed(fields)});
  }
  if (plugin.shape.streams.empty() && plugin.kind != GALE_GROUPING) {
    facts.push_back({"Emits:", "no fixed fields; 'gale validate --json' shows those of each use"});
  }
  Table options{{"OPTION", "TYPE", "DEFAULT", "MEANING"}};
  for (const OptionSpec& option : plugin.options) options.push_back(option_row(option));
  return fmt::format("{} ({}): {}\n\n{}\n{}", plugin.name, topology::name_of(plugin.kind), plugin.summary,
                     format_table(facts, "  "),
                     plugin.options.empty() ? "  No options.\n" : format_table(options, "  "));
}

Data plugin_facts(const PluginSpec& plugin) {
  std::vector<Data> options;
  options.reserve(plugin.options.size());
  for (const OptionSpec& option : plugin.options) {
    options.push_back(Data::map({{"name", option.name},
                                 {"type", name_of(option.type)},
                                 {"required", option.required},
                                 {"default", shown_default(option)},
                                 {"choices", Data::list_of(option.choices)},
                                 {"minimum", option.minimum ? Data(*option.minimum) : Data()},
                                 {"secret", option.secret},
                                 {"help", option.help}}));
  }
  Data::Pairs streams;
  for (const auto& [name, fields] : plugin.shape.streams) streams.emplace_back(name, Data::list_of(fields));
  return Data::map({{"name", plugin.name},
                    {"kind", topology::name_of(plugin.kind)},
                    {"summary", plugin.summary},
                    {"file", plugin.file},
                    {"inputs", Data::list_of(plugin.shape.inputs)},
                    {"key", Data::list_of(plugin.shape.key)},
                    {"streams", Data::map(std::move(streams))},
                    {"options", Data::list(std::move(options))}});
}

std::vector<PluginSpec> plugins_named(const std::string& name, std::vector<PluginSpec> plugins) {
  Names known;
  for (const PluginSpec& plugin : plugins) {
    if (known.empty() || known.back() != plugin.name) known.push_back(plugin.name);
  }
  std::erase_if(plugins, [&](const PluginSpec& plugin) { return plugin.name != name; });
  if (!plugins.empty()) return plugins;
  throw UsageError("unknown plugin {}{}", topology::presentable(topology::quote(name)),
                   topology::suggestion(name, known, "the search path has"));
}

int show_plugins(const Arguments& arguments) {
  const plugin::Catalog catalog(plugin::search_path(arguments.values("plugins"), "."));
  print_notes(catalog.notes());
  const bool named = !arguments.operands.empty();
  const std::vector<PluginSpec> plugins =
      named ? plugins_named(arguments.operands[0], catalog.all()) : catalog.all();
  if (arguments.has("json")) {
    std::vector<Data> facts(plugins.size());
    std::ranges::transform(plugins, facts.begin(), plugin_facts);
    fmt::print("{}\n", kit::to_json(Data::list(std::move(facts))));
  } else if (named) {
    Names pages(plugins.size());
    std::ranges::transform(plugins, pages.begin(), plugin_page);
    fmt::print("{}", absl::StrJoin(pages, "\n"));
  } else {
    Table rows{{"NAME", "KIND", "SUMMARY"}};
    for (const PluginSpec& plugin : plugins) {
      rows.push_back({plugin.name, std::string(topology::name_of(plugin.kind)), plugin.summary});
    }
    fmt::print("{}", format_table(rows));
  }
  return 0;
}

}  // namespace

Command plugins_command() {
  return {.name = "plugins",
          .operands = {"[NAME]"},
          .summary = "List the plugins, or show one's options, fields and file.",
          .details = R"(Plugins are the *.so files in, by precedence: each --plugins folder, the folders in
GALE_PLUGIN_PATH (separated by ':'), ./plugins, and the set installed with Gale.

Examples:
  gale plugins
  gale plugins file)",
          .flags = {plugins_flag(), json_flag()},
          .run = show_plugins};
}

}  // namespace gale::cli
