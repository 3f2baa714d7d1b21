// Reads Nodes as the types that their places call for. A reader that returns nothing has reported why.
// These are views: the node and the diagnostics must outlive them.
#pragma once

#include <cstdint>
#include <gale/data.hpp>
#include <gale/description.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topology/node.hpp"

namespace gale::topology {

class Setting {
 public:
  /// `name` starts its messages: "option 'path'". Those of a `secret` never show the value.
  Setting(const Node& node, std::string name, Diagnostics& diagnostics, bool secret = false)
      : node_(&node), name_(std::move(name)), diagnostics_(&diagnostics), secret_(secret) {}

  [[nodiscard]] const Node& node() const { return *node_; }
  [[nodiscard]] Line line() const { return node_->line; }

  [[nodiscard]] std::optional<std::string> text() const;
  /// Text that can name a file or a folder.
  [[nodiscard]] std::optional<std::string> identifier() const;
  /// Its place among `choices`, whatever its letter case, '-' and '_'.
  [[nodiscard]] std::optional<std::size_t> choice(const Names& choices) const;
  [[nodiscard]] std::optional<bool> boolean() const;
  [[nodiscard]] std::optional<std::int64_t> integer() const;
  /// `limit` names what `most` counts: "tasks".
  [[nodiscard]] std::optional<std::uint32_t> count(std::uint32_t least, std::uint32_t most,
                                                   std::string_view limit) const;
  [[nodiscard]] std::optional<double> real() const;
  [[nodiscard]] std::optional<Duration> duration() const;
  /// A list of texts; one text alone counts as a list.
  [[nodiscard]] std::optional<Names> texts() const;
  [[nodiscard]] std::optional<Data> any() const;

  /// The items of a list, or else this value alone.
  [[nodiscard]] std::vector<Setting> one_or_more() const;
  /// Empty unless the node is of that kind. Null counts as empty.
  [[nodiscard]] std::span<const Node> children(Node::Kind kind) const;

  /// Reports "NAME must be `wanted`, not VALUE".
  void refuse(std::string_view wanted, std::string_view ending = "") const;

 private:
  [[nodiscard]] Data number() const;
  [[nodiscard]] Setting part(const Node& child) const;

  const Node* node_;
  std::string name_;
  Diagnostics* diagnostics_;
  bool secret_;
};

}  // namespace gale::topology
