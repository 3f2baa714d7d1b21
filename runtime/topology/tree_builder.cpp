#include "topology/tree_builder.hpp"

#include <gale/abi.h>

#include <algorithm>
#include <array>

#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

constexpr std::size_t max_keys = 10'000;

/// Kept in Node::key of a scalar that was written as <<, so that no substituted value passes for one.
constexpr std::string_view merge_key = "<<";

bool is_standard_tag(std::string_view tag) {
  static constexpr std::string_view prefix = "tag:yaml.org,2002:";
  static constexpr std::array types{"str", "int", "float", "bool", "null", "seq", "map"};
  return tag.starts_with(prefix) && std::ranges::find(types, tag.substr(prefix.size())) != types.end();
}

}  // namespace

void TreeBuilder::OnDocumentStart(const YAML::Mark& mark) {
  // At a stray ',' or ']' yaml-cpp would report empty documents for ever.
  if (mark.pos == document_start_)
    diagnostics_.fatal(diagnostics_.in_last_file(mark.line + 1), "bad YAML: stray punctuation");
  document_start_ = mark.pos;
  anchors_.clear();
}

void TreeBuilder::OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) {
  if (!open_.empty()) add(start(Node::Kind::null, mark), anchor);
}

void TreeBuilder::OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) {
  const Line line = diagnostics_.in_last_file(mark.line + 1);
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) diagnostics_.fatal(line, "an alias cannot stand inside its own anchor");
  Node copy = found->second;
  copy.line = line;
  charge(copy.weight, open_.size() + copy.height, line);
  add(std::move(copy), YAML::NullAnchor);
}

void TreeBuilder::OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                           const std::string& value) {
  Node node = start(Node::Kind::scalar, mark, tag);
  node.plain = tag != "!" && !tag.ends_with(":str");
  if (node.plain && value == merge_key) node.key = merge_key;
  if (auto text = substitution_.apply(value, node.line)) {
    node.text = std::move(*text);
    node.weight += node.text.size();
    charge(node.text.size(), open_.size(), node.line);
  } else {
    node.kind = Node::Kind::broken;
  }
  add(std::move(node), anchor);
}

void TreeBuilder::OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                                  YAML::EmitterStyle::value /*style*/) {
  open(start(Node::Kind::list, mark, tag), anchor);
}

void TreeBuilder::OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                             YAML::EmitterStyle::value /*style*/) {
  open(start(Node::Kind::map, mark, tag), anchor);
}

Node TreeBuilder::start(Node::Kind kind, const YAML::Mark& mark, const std::string& tag) {
  Node node{.kind = kind, .line = diagnostics_.in_last_file(mark.line + 1)};
  if (open_.empty() && !root_.is(Node::Kind::null)) {
    diagnostics_.fatal(node.line, "more follows the topology; a file holds one YAML document");
  }
  if (tag != "?" && tag != "!" && !is_standard_tag(tag)) {
    diagnostics_.error(node.line, "unknown YAML tag; put a value that starts with '!' in quotes");
    node.kind = Node::Kind::broken;
  }
  charge(node.weight, open_.size(), node.line);
  return node;
}

void TreeBuilder::open(Node node, YAML::anchor_t anchor) {
  charge(0, open_.size() + 1, node.line);
  open_.push_back({std::move(node), anchor, {}});
}

void TreeBuilder::close() {
  auto [node, anchor, children] = std::move(open_.back());
  open_.pop_back();
  if (node.is(Node::Kind::map)) children = entries_of(std::move(children));
  if (node.is(Node::Kind::map) && children.size() > max_keys) {
    diagnostics_.fatal(node.line, "this map is past the limit of {} keys", max_keys);
  }
  for (const Node& child : children) {
    node.weight += child.key.size() + child.weight;
    node.height = std::max(node.height, child.height);
  }
  ++node.height;
  node.content = std::make_shared<const std::vector<Node>>(std::move(children));
  add(std::move(node), anchor);
}

void TreeBuilder::add(Node node, YAML::anchor_t anchor) {
  if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
  if (open_.empty()) {
    root_ = std::move(node);
  } else {
    open_.back().children.push_back(std::move(node));
  }
}

void TreeBuilder::charge(std::size_t bytes, std::size_t depth, Line line) {
  if (depth > GALE_MAX_NESTING) {
    diagnostics_.fatal(line, "lists and maps go deeper than the nesting limit of {}", GALE_MAX_NESTING);
  }
  bytes_ += bytes;
  if (bytes_ > max_expanded_bytes) {
    diagnostics_.fatal(line, "with its aliases written out, the file is past the limit of {} MiB",
                       max_expanded_bytes >> 20U);
  }
}

std::vector<Node> TreeBuilder::entries_of(std::vector<Node> children) {
  std::vector<Node> entries;
  std::vector<Node> merged;
  std::map<std::string, Line> seen;
  for (std::size_t i = 0; i + 1 < children.size(); i += 2) {
    const Node& key = children[i];
    Node& value = children[i + 1];
    if (key.is(Node::Kind::broken)) continue;
    if (!key.is(Node::Kind::scalar)) {
      diagnostics_.error(key.line, "a key must be text; put it in quotes");
    } else if (key.key == merge_key) {
      collect_merged(value, key.line, merged);
    } else if (const auto [first, added] = seen.emplace(key.text, key.line); !added) {
      diagnostics_.error(key.line, "duplicate key {}; it is already on {}", quote(key.text),
                         diagnostics_.place_of(first->second));
    } else {
      value.key = key.text;
      value.line = key.line;
      entries.push_back(std::move(value));
    }
  }
  // A map's own keys win over merged ones, and an earlier merge over a later.
  for (Node& entry : merged) {
    if (seen.emplace(entry.key, entry.line).second) entries.push_back(std::move(entry));
  }
  return entries;
}

void TreeBuilder::collect_merged(const Node& source, Line line, std::vector<Node>& merged) {
  for (const Node& map : source.is(Node::Kind::list) ? source.children() : std::span(&source, 1)) {
    if (map.is(Node::Kind::map)) {
      merged.insert(merged.end(), map.children().begin(), map.children().end());
    } else if (!map.is(Node::Kind::broken)) {
      diagnostics_.error(line, "'<<' merges a map or a list of maps");
    }
  }
}

}  // namespace gale::topology
