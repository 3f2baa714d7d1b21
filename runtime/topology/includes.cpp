#include "topology/includes.hpp"

#include <algorithm>
#include <map>

#include "topology/section.hpp"
#include "topology/yaml.hpp"

namespace gale::topology {
namespace {

constexpr std::size_t max_includes = 100;

/// A map's key, or the id of a list's item. Empty if it has none, as a stream has not.
std::string identity_of(const Node& child) {
  const Node* const id = child.find("id");
  return !child.key.empty() ? child.key : id != nullptr ? id->text : "";
}

/// `merge` gives what stands for two children of one identity.
template <class Merge>
Node united(const Node& own, const Node& included, Merge merge) {
  std::vector<Node> children(own.children().begin(), own.children().end());
  std::map<std::string, std::size_t> places;
  for (std::size_t place = 0; place < children.size(); ++place)
    places.emplace(identity_of(children[place]), place);
  places.erase("");
  for (const Node& child : included.children()) {
    if (const auto known = places.extract(identity_of(child)))
      children[known.mapped()] = merge(children[known.mapped()], child);
    else
      children.push_back(child);
  }
  return own.with(std::move(children));
}

Node merged(const Node& root, const Node& included, bool overrides, Diagnostics& diagnostics) {
  const auto choose = [&](const Node& own, const Node& other) { return overrides ? other : own; };
  return united(root, included, [&](const Node& own, const Node& other) {
    if (own.is_blank() || other.is_blank()) return own.is_blank() ? other : own;
    if (own.key == "includes") {
      diagnostics.note(other.line, "as in Flux, the 'includes' of an included file are not followed");
      return own;
    }
    if (!own.content) return choose(own, other);
    if (other.kind == own.kind) return united(own, other, choose);
    Setting(other, "'" + own.key + "'", diagnostics).refuse(own.is(Node::Kind::map) ? "a map" : "a list");
    return own;
  });
}

}  // namespace

Node with_includes(const Node& root, const ReadInclude& read, Substitution& substitution,
                   Diagnostics& diagnostics) {
  const Node* const list = root.find("includes");
  if (list == nullptr) return root;
  const std::span<const Node> includes = Setting(*list, "'includes'", diagnostics).children(Node::Kind::list);
  if (includes.size() > max_includes)
    diagnostics.fatal(list->line, "the topology is past the limit of {} includes", max_includes);
  Node whole = root;
  for (const Node& include : includes) {
    const Section section(include, "an include", {"file", "resource", "override"}, diagnostics);
    const auto is_set = [&](const char* key) {
      return section.find(key) && section.find(key)->boolean().value_or(false);
    };
    const std::optional<Setting> setting = section.require("file");
    const std::optional<std::string> file = setting ? setting->text() : std::nullopt;
    if (!file) continue;
    const bool is_resource = is_set("resource");
    std::string text;
    try {
      text = read(*file, is_resource);
    } catch (const std::exception& error) {
      diagnostics.fatal(setting->line(), "{}", error.what());
    }
    diagnostics.add_file(*file);
    const Node included = parse_yaml(text, substitution, diagnostics);
    whole.weight += included.weight;
    if (whole.weight > max_expanded_bytes)
      diagnostics.fatal(setting->line(), "with its includes, the file is past the limit of {} MiB",
                        max_expanded_bytes >> 20U);
    if (!Setting(included, "an included file", diagnostics).children(Node::Kind::map).empty())
      whole = merged(whole, included, is_set("override"), diagnostics);
  }
  return whole;
}

}  // namespace gale::topology
