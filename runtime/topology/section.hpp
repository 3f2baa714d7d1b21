// A map whose keys are fixed: the topology, a component, a stream or a grouping. A view, as Setting is.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "topology/setting.hpp"

namespace gale::topology {

class Section {
 public:
  /// Reports a node that is no map, and each key that is not among `keys`. `name` is "a bolt".
  Section(const Node& node, std::string name, const Names& keys, Diagnostics& diagnostics);

  /// Nothing if the key is absent or has no value.
  [[nodiscard]] std::optional<Setting> find(std::string_view key) const;
  /// Reports such a key too, unless an error has already pointed to it.
  [[nodiscard]] std::optional<Setting> require(const std::string& key) const;
  /// Whether a key was refused that stands for this one.
  [[nodiscard]] bool misspelt(const std::string& key) const;

 private:
  void refuse_key(const Node& entry, const Names& keys);

  const Node* node_;
  std::string name_;
  Diagnostics* diagnostics_;
  Names meant_;
};

}  // namespace gale::topology
