#include "topology/config.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include "topology/setting.hpp"
#include "topology/spelling.hpp"
#include "wire/root.hpp"

namespace gale::topology {
namespace {

constexpr std::uint32_t largest_count = std::numeric_limits<std::int32_t>::max();

template <class T>
std::optional<Placed<T>> placed(const std::optional<T>& value, const Setting& setting) {
  return value ? std::optional(Placed<T>{*value, setting.line()}) : std::nullopt;
}

std::optional<Duration> read_seconds(const Setting& setting, bool allow_zero) {
  const std::optional<double> value = setting.real();
  if (!value) return std::nullopt;
  const std::chrono::duration<double> seconds(*value);
  if ((seconds >= 1ms && seconds <= std::chrono::days(365)) || (allow_zero && *value == 0)) {
    return std::chrono::round<Duration>(seconds);
  }
  setting.refuse("a number of seconds from 0.001 up to a year");
  return std::nullopt;
}

void read_guarantee(const Setting& setting, Config& config, Diagnostics& /*diagnostics*/) {
  if (const auto index = setting.choice({"at-most-once", "at-least-once", "exactly-once"})) {
    config.guarantee = {static_cast<Guarantee>(*index), setting.line()};
  }
}

void read_checkpoint_url(const Setting& setting, Config& config, Diagnostics& /*diagnostics*/) {
  constexpr std::string_view scheme = "file://";
  const std::optional<std::string> url = setting.text();
  if (!url) return;
  const std::string folder = url->substr(url->starts_with(scheme) ? scheme.size() : 0);
  if (folder.starts_with('/'))
    config.checkpoint_folder = folder;
  else
    setting.refuse("a folder, as file:///path or /path");
}

void read_checkpoint_interval(const Setting& setting, Config& config, Diagnostics& /*diagnostics*/) {
  if (const auto count = setting.count(1, largest_count, "ms")) config.checkpoint_interval = 1ms * *count;
}

void read_max_pending(const Setting& setting, Config& config, Diagnostics& diagnostics) {
  config.max_pending = setting.count(1, largest_count, "tuples");
  if (config.max_pending <= wire::max_slots) return;
  config.max_pending = wire::max_slots;
  diagnostics.note(setting.line(),
                   "'topology.max.spout.pending' is lowered to {}, the most that one task can track",
                   wire::max_slots);
}

struct ConfigKey {
  std::string_view name;
  bool per_component;
  void (*read)(const Setting&, Config&, Diagnostics&);
};

constexpr std::array config_keys{
    ConfigKey{"topology.workers", false,
              [](auto& s, auto& c, auto&) { c.workers = placed(s.count(1, max_workers, "workers"), s); }},
    ConfigKey{"topology.acker.executors", false,
              [](auto& s, auto& c, auto&) { c.ackers = placed(s.count(0, largest_count, "ackers"), s); }},
    ConfigKey{"topology.message.timeout.secs", false,
              [](auto& s, auto& c, auto&) { c.timeout = read_seconds(s, false); }},
    ConfigKey{"topology.max.attempts", false,
              [](auto& s, auto& c, auto&) { c.max_attempts = s.count(1, largest_count, "attempts"); }},
    ConfigKey{
        "topology.max.consecutive.dead.letters", false,
        [](auto& s, auto& c, auto&) { c.max_dead_letters = s.count(1, largest_count, "dead letters"); }},
    ConfigKey{"topology.guarantee", false, read_guarantee},
    ConfigKey{"topology.checkpoint.interval.ms", false, read_checkpoint_interval},
    ConfigKey{"topology.checkpoint.url", false, read_checkpoint_url},
    ConfigKey{"topology.state.max.mb", false,
              [](auto& s, auto& c, auto&) { c.state_limit_mb = s.count(1, largest_count, "MiB"); }},
    ConfigKey{"topology.max.spout.pending", true, read_max_pending},
    ConfigKey{"topology.tick.tuple.freq.secs", true,
              [](auto& s, auto& c, auto&) { c.tick = read_seconds(s, true); }},
    ConfigKey{"topology.tasks", true,
              [](auto& s, auto& c, auto&) { c.tasks = placed(s.count(1, max_tasks, "tasks"), s); }},
    ConfigKey{"topology.max.task.parallelism", true,
              [](auto& s, auto& c, auto&) { c.max_task_parallelism = s.count(1, largest_count, "tasks"); }}};

/// The key of Gale's that this one misspells, lacks the last word of, or spells as nested maps.
std::optional<std::string> intended_key(const Node& entry) {
  Names known;
  for (const ConfigKey& key : config_keys) {
    const bool nested =
        entry.is(Node::Kind::map) && std::ranges::any_of(entry.children(), [&](const Node& inner) {
          return key.name.starts_with(entry.key + "." + inner.key);
        });
    const bool cut_short = entry.key != "topology" && key.name.substr(0, key.name.rfind('.')) == entry.key;
    if (nested || cut_short) return std::string(key.name);
    known.emplace_back(key.name);
  }
  if (entry.key == "topology.ackers") return "topology.acker.executors";
  return nearest(entry.key, known, 2);
}

bool is_storms(std::string_view key) {
  static constexpr std::array prefixes{
      "topology.",  "storm.",       "nimbus.", "supervisor.",      "logviewer.",       "drpc.",
      "worker.gc.", "worker.heap.", "ui.port", "worker.childopts", "java.library.path"};
  // The shell plugin reads this one.
  return key != "topology.subprocess.timeout.secs" &&
         std::ranges::any_of(prefixes, [&](const char* prefix) { return key.starts_with(prefix); });
}

void read_entry(const Setting& setting, bool in_component, Config& config, Diagnostics& diagnostics) {
  const Node& entry = setting.node();
  const auto* const key = std::ranges::find(config_keys, entry.key, &ConfigKey::name);
  if (key == config_keys.end()) {
    if (const auto meant = intended_key(entry)) {
      diagnostics.error(entry.line, "unknown config key {}; did you mean {}?", quote(entry.key),
                        quote(*meant));
    } else if (is_storms(entry.key)) {
      diagnostics.note(entry.line, "{} has no meaning in Gale; only plugins see it", quote(entry.key));
    }
  } else if (in_component && !key->per_component) {
    diagnostics.error(entry.line, "{} holds for the whole topology; move it to the top 'config'",
                      quote(entry.key));
  } else if (!entry.is_blank()) {
    key->read(setting, config, diagnostics);
  }
}

Config read_config(std::span<const Node> entries, Config config, bool in_component,
                   Diagnostics& diagnostics) {
  if (entries.empty()) return config;
  std::map<std::string_view, const Node*> last;
  for (const Node& entry : entries) last[entry.key] = &entry;

  Data::Pairs values;
  const Values inherited = config.values.items();
  for (std::size_t i = 0; i < inherited.size(); i += 2) {
    if (!last.contains(inherited[i].text())) values.emplace_back(inherited[i], inherited[i + 1]);
  }
  for (const Node& entry : entries) {
    if (last.at(entry.key) != &entry) continue;
    const Setting setting(entry, quote(entry.key), diagnostics);
    const std::size_t errors = diagnostics.error_count();
    read_entry(setting, in_component, config, diagnostics);
    if (diagnostics.error_count() == errors) values.emplace_back(entry.key, setting.any().value_or(Data()));
    config.weight += entry.key.size() + entry.weight;
  }
  config.values = Data::map(std::move(values));
  return config;
}

}  // namespace

Config read_topology_config(std::span<const Node> entries, Diagnostics& diagnostics) {
  return read_config(entries, {}, false, diagnostics);
}

Config read_component_config(std::span<const Node> entries, const Config& topology,
                             Diagnostics& diagnostics) {
  return read_config(entries, topology, true, diagnostics);
}

}  // namespace gale::topology
