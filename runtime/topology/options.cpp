#include "topology/options.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <map>

#include "base/secrets.hpp"
#include "topology/scalars.hpp"
#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

template <class T>
std::optional<Data> as_data(const std::optional<T>& value) {
  return value ? std::optional<Data>(*value) : std::nullopt;
}

std::optional<std::string> read_text(const Setting& setting, const OptionSpec& option) {
  if (option.choices.empty()) return setting.text();
  const auto index = setting.choice(option.choices);
  return index ? std::optional(option.choices[*index]) : std::nullopt;
}

std::optional<Data> read_texts(const Setting& setting, const OptionSpec& option) {
  Names all;
  const std::vector<Setting> items = setting.one_or_more();
  for (const Setting& item : items) {
    if (auto text = read_text(item, option)) all.push_back(std::move(*text));
  }
  return all.size() == items.size() ? std::optional(Data::list_of(all)) : std::nullopt;
}

std::optional<Data> read_extent(const Setting& setting) {
  using Stored = gale::detail::OptionType<Extent>;
  if (const auto count = parse_plain(setting.node().text); count && count->is(GALE_INT))
    return Stored::store({count->integer(), true});
  if (const auto duration = parse_duration(setting.node().text))
    return Stored::store({duration->count(), false});
  setting.refuse("a duration with a unit, such as 30s or 15m, or a count");
  return std::nullopt;
}

std::optional<Data> convert(const Setting& setting, const OptionSpec& option) {
  switch (option.type) {
    case OptionType::string: return as_data(read_text(setting, option));
    case OptionType::integer: return as_data(setting.integer());
    case OptionType::real: return as_data(setting.real());
    case OptionType::boolean: return as_data(setting.boolean());
    case OptionType::strings: return read_texts(setting, option);
    case OptionType::any: return setting.any();
    case OptionType::extent: return read_extent(setting);
    case OptionType::duration: break;
  }
  const std::optional<Duration> duration = setting.duration();
  return duration ? std::optional<Data>(duration->count()) : std::nullopt;
}

std::optional<Data> read_option(const Setting& setting, const OptionSpec& option) {
  std::optional<Data> value = convert(setting, option);
  const bool is_number = value && (value->is(GALE_INT) || value->is(GALE_FLOAT));
  if (!is_number || !option.minimum || value->real() >= *option.minimum) return value;
  setting.refuse("at least " + format_minimum(option));
  return std::nullopt;
}

/// `suffix:` could mean the default or empty text, so there a missing value is not passed over.
bool is_left_out(const Node& node, const OptionSpec& option) {
  return node.is_blank() && option.type != OptionType::string;
}

/// Debian's package for each connector, which a build may leave out.
const std::map<std::string, std::string> client_libraries{{"http", "libcurl4-openssl-dev"},
                                                          {"redis", "libhiredis-dev"}};

const PluginSpec* find_plugin(const Setting& setting, gale_kind kind, const Plugins& plugins,
                              Diagnostics& diagnostics) {
  const std::optional<std::string> name = setting.text();
  if (!name) return nullptr;
  Names known;
  const PluginSpec* other_kind = nullptr;
  for (const PluginSpec& plugin : plugins.all()) {
    if (plugin.name == *name && plugin.kind == kind) return &plugin;
    if (plugin.name == *name) other_kind = &plugin;
    if (plugin.kind == kind) known.push_back(plugin.name);
  }
  if (other_kind != nullptr) {
    diagnostics.error(setting.line(), "plugin {} is a {}, not a {}", quote(*name), name_of(other_kind->kind),
                      name_of(kind));
  } else if (const auto connector = client_libraries.find(*name); connector != client_libraries.end()) {
    diagnostics.error(setting.line(), "the plugin {} is not built; install {}, and run ./dev build",
                      quote(*name), connector->second);
  } else {
    diagnostics.error(setting.line(), "unknown {} plugin {}{}", name_of(kind), quote(*name),
                      suggestion(*name, known, "the search path has"));
  }
  return nullptr;
}

/// Returns the options that the unknown ones seem to stand for.
Names refuse_unknown_options(std::span<const Node> given, const PluginSpec& plugin,
                             Diagnostics& diagnostics) {
  Names known;
  for (const OptionSpec& option : plugin.options) known.push_back(option.name);
  Names meant;
  for (const Node& entry : given) {
    if (std::ranges::find(known, entry.key) != known.end()) continue;
    meant.push_back(nearest(entry.key, known).value_or(""));
    diagnostics.error(entry.line, "plugin {} has no option {}{}", quote(plugin.name), quote(entry.key),
                      suggestion(entry.key, known, "its options are"));
  }
  return meant;
}

void refuse_missing_option(const OptionSpec& option, const PluginSpec& plugin, Line line,
                           Diagnostics& diagnostics) {
  diagnostics.error(line, "plugin {} needs the option {}{}{}", quote(plugin.name), quote(option.name),
                    option.help.empty() ? "" : ": ", option.help);
}

void collect_texts(Value value, std::vector<std::pair<std::string, std::string>>& masks) {
  if (value.is(GALE_STRING)) masks.emplace_back(value.text(), "***");
  if (value.is(GALE_INT)) masks.emplace_back(std::to_string(value.integer()), "***");
  if (!value.is(GALE_LIST) && !value.is(GALE_MAP)) return;
  const std::size_t step = value.is(GALE_MAP) ? 2 : 1;
  for (std::size_t i = step - 1; i < value.items().size(); i += step) collect_texts(value.items()[i], masks);
}

}  // namespace

PluginChoice read_plugin(const Section& section, Line line, gale_kind kind, const Plugins& plugins,
                         Diagnostics& diagnostics) {
  const std::optional<Setting> name = section.require("plugin");
  const PluginSpec* const plugin = name ? find_plugin(*name, kind, plugins, diagnostics) : nullptr;
  if (plugin == nullptr) return {};

  const std::optional<Setting> options = section.find("options");
  const auto given = options ? options->children(Node::Kind::map) : std::span<const Node>();
  const Line options_line = options ? options->line() : line;
  const bool unreadable = options ? !options->node().is(Node::Kind::map) : section.misspelt("options");
  const Names meant = refuse_unknown_options(given, *plugin, diagnostics);
  PluginChoice choice{plugin, {plugin->name, plugin->file}, !unreadable && meant.empty()};

  Data::Pairs values;
  for (const OptionSpec& option : plugin->options) {
    if (option.secret) choice.use.secret_options.push_back(option.name);
    const auto entry = std::ranges::find(given, option.name, &Node::key);
    std::optional<Data> value = option.fallback;
    if (entry != given.end() && !is_left_out(*entry, option)) {
      value = read_option({*entry, "option " + quote(option.name), diagnostics, option.secret}, option);
    } else if (option.required) {
      value.reset();
      if (!unreadable && std::ranges::find(meant, option.name) == meant.end()) {
        refuse_missing_option(option, *plugin, options_line, diagnostics);
      }
    }
    choice.sound = choice.sound && value;
    if (value && !value->is_null()) values.emplace_back(option.name, *value);
  }
  choice.use.options = Data::map(std::move(values));
  return choice;
}

Planned plan_plugin(const PluginChoice& choice, const Data& context, Plugins& plugins) {
  try {
    return {plugins.plan(*choice.spec, show_secret_references(context))};
  } catch (const std::exception& refusal) {
    std::vector<std::pair<std::string, std::string>> masks;
    for (const std::string& name : choice.use.secret_options) collect_texts(choice.use.options[name], masks);
    return {std::nullopt, absl::StrReplaceAll(refusal.what(), masks)};
  }
}

}  // namespace gale::topology
