// A topology file as a tree, after substitution, aliases and merges. Copies share their children.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "topology/diagnostics.hpp"

namespace gale::topology {

inline constexpr std::size_t max_file_bytes = 1U << 20U;
/// Bounds Node::weight, and with it what aliases and substitution can make of a small file.
inline constexpr std::size_t max_expanded_bytes = 16U << 20U;

struct Node {
  /// What a node weighs apart from its text.
  static constexpr std::size_t overhead = 16;

  /// `broken` stands for a value whose fault has been reported already.
  enum class Kind : std::uint8_t { null, scalar, list, map, broken };

  Kind kind = Kind::null;
  Line line = 1;    ///< For a map's entry, that of its key.
  std::string key;  ///< For a map's entry. No two entries have the same.
  std::string text;
  bool plain = false;  ///< A scalar without quotes: its spelling decides its type.
  std::shared_ptr<const std::vector<Node>> content;
  std::size_t weight = overhead;  ///< Its size with every alias written out, less its own key.
  std::uint32_t height = 0;       ///< How many lists and maps deep it is.

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  /// Null, or what `${name:-}` leaves.
  [[nodiscard]] bool is_blank() const {
    return is(Kind::null) || (is(Kind::scalar) && plain && text.empty());
  }
  /// A map's entry; null if there is none, or it is blank.
  [[nodiscard]] const Node* find(std::string_view wanted) const {
    for (const Node& entry : is(Kind::map) ? children() : std::span<const Node>()) {
      if (entry.key == wanted && !entry.is_blank()) return &entry;
    }
    return nullptr;
  }
  /// A copy of a list or map with other children.
  [[nodiscard]] Node with(std::vector<Node> others) const {
    Node copy = *this;
    copy.content = std::make_shared<const std::vector<Node>>(std::move(others));
    return copy;
  }
  /// A list's items or a map's entries.
  [[nodiscard]] std::span<const Node> children() const {
    return content ? std::span(*content) : std::span<const Node>();
  }
};

}  // namespace gale::topology
