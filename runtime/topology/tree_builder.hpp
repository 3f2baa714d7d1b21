// Builds Nodes from yaml-cpp's events. Its own tree would keep duplicate keys, leave merges undone
// and let aliases form cycles. One thread.
#pragma once

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/mark.h>

#include <map>
#include <string>
#include <vector>

#include "topology/node.hpp"
#include "topology/substitution.hpp"

namespace gale::topology {

/// Throws TopologyError at a limit; reports other faults and goes on.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(Substitution& substitution, Diagnostics& diagnostics)
      : substitution_(substitution), diagnostics_(diagnostics) {}

  /// The one document that has content; null if none has.
  [[nodiscard]] const Node& root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& mark) override;
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override;
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override;
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override;
  void OnMapEnd() override { close(); }

 private:
  /// A list or map whose end has not come. A map's children are still key, value, key, value, ...
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    std::vector<Node> children;
  };

  Node start(Node::Kind kind, const YAML::Mark& mark, const std::string& tag = "?");
  void open(Node node, YAML::anchor_t anchor);
  void close();
  void add(Node node, YAML::anchor_t anchor);
  void charge(std::size_t bytes, std::size_t depth, Line line);
  std::vector<Node> entries_of(std::vector<Node> children);
  void collect_merged(const Node& source, Line line, std::vector<Node>& merged);

  Substitution& substitution_;
  Diagnostics& diagnostics_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  Node root_;
  int document_start_ = -1;
  std::size_t bytes_ = 0;
};

}  // namespace gale::topology
