#include "topology/section.hpp"

#include <algorithm>
#include <array>

#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

/// A key of Storm's Flux that is about Java, and the key to use in its place.
struct FluxKey {
  std::string_view name;
  std::string_view instead;
};

constexpr std::array flux_keys{FluxKey{"className", "plugin"},      FluxKey{"customClass", "plugin"},
                               FluxKey{"factory", "plugin"},        FluxKey{"constructorArgs", "options"},
                               FluxKey{"factoryArgs", "options"},   FluxKey{"properties", "options"},
                               FluxKey{"configMethods", "options"}, FluxKey{"topologySource", "spouts"},
                               FluxKey{"components", ""},           FluxKey{"includes", ""},
                               FluxKey{"workerHooks", ""}};

constexpr std::array scheduler_hints{"onHeapMemoryLoad", "offHeapMemoryLoad", "cpuLoad"};

}  // namespace

Section::Section(const Node& node, std::string name, const Names& keys, Diagnostics& diagnostics)
    : node_(&node), name_(std::move(name)), diagnostics_(&diagnostics) {
  if (!node.is(Node::Kind::map)) {
    Setting(node, name_, diagnostics).refuse("a map with the keys " + listed(keys));
    meant_ = keys;
    return;
  }
  for (const Node& entry : node.children()) {
    // Keys that start with x- are a place for anchors.
    if (std::ranges::find(keys, entry.key) == keys.end() && !entry.key.starts_with("x-"))
      refuse_key(entry, keys);
  }
}

void Section::refuse_key(const Node& entry, const Names& keys) {
  const auto* const flux = std::ranges::find(flux_keys, entry.key, &FluxKey::name);
  if (flux != flux_keys.end()) {
    meant_.emplace_back(flux->instead);
    diagnostics_->error(entry.line, "Gale does not run Flux's '{}'{}", entry.key,
                        flux->instead.empty() ? "" : fmt::format("; use '{}'", flux->instead));
  } else if (std::ranges::find(scheduler_hints, entry.key) != scheduler_hints.end()) {
    diagnostics_->note(entry.line, "'{}' has no meaning in Gale", entry.key);
  } else {
    if (auto meant = nearest(entry.key, keys)) meant_.push_back(std::move(*meant));
    diagnostics_->error(entry.line, "unknown key {} in {}{}", quote(entry.key), name_,
                        suggestion(entry.key, keys, "its keys are"));
  }
}

std::optional<Setting> Section::find(std::string_view key) const {
  if (!node_->is(Node::Kind::map)) return std::nullopt;
  const auto entries = node_->children();
  const auto found = std::ranges::find(entries, key, &Node::key);
  if (found == entries.end() || found->is_blank()) return std::nullopt;
  return Setting(*found, quote(key), *diagnostics_);
}

std::optional<Setting> Section::require(const std::string& key) const {
  std::optional<Setting> setting = find(key);
  if (!setting && !misspelt(key)) diagnostics_->error(node_->line, "{} needs '{}'", name_, key);
  return setting;
}

bool Section::misspelt(const std::string& key) const {
  return std::ranges::find(meant_, key) != meant_.end();
}

}  // namespace gale::topology
