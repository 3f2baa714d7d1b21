#include "topology/section.hpp"

#include <algorithm>
#include <array>

#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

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
  if (std::ranges::find(scheduler_hints, entry.key) != scheduler_hints.end()) {
    diagnostics_->note(entry.line, "'{}' has no meaning in Gale", entry.key);
  } else {
    if (auto meant = nearest(entry.key, keys)) meant_.push_back(std::move(*meant));
    diagnostics_->error(entry.line, "unknown key {} in {}{}", quote(entry.key), name_,
                        suggestion(entry.key, keys, "its keys are"));
  }
}

std::optional<Setting> Section::find(std::string_view key) const {
  const Node* const found = node_->find(key);
  return found != nullptr ? std::optional(Setting(*found, quote(key), *diagnostics_)) : std::nullopt;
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
