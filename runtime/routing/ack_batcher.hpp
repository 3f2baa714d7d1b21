// Gathers one executor's edge ids, combined by root, and sends them to the ackers in batches.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "topology/layout.hpp"
#include "transport/outlet.hpp"
#include "wire/frame.hpp"

namespace gale::routing {

class AckBatcher {
 public:
  /// `header` says whether its frames are a spout's inits or a bolt's acks.
  AckBatcher(const topology::Layout& layout, transport::Outlet& outlet, const wire::Header& header)
      : layout_(layout),
        outlet_(outlet),
        header_(header),
        is_on_(layout.plan().guarantee == topology::Guarantee::at_least_once) {}

  /// If not, roots are not trees, and adding for several does nothing.
  [[nodiscard]] bool is_on() const { return is_on_; }

  [[nodiscard]] bool empty() const { return acks_.empty() && ranges_.empty(); }

  void add(wire::Root root, std::uint64_t edges) {
    // Combining is only a saving, so it is enough to remember where recent roots are.
    std::uint32_t& place = places_[wire::slot_of(root) % places_.size()];
    if (place < acks_.size() && acks_[place].root == root) {
      acks_[place].edges ^= edges;
    } else {
      place = static_cast<std::uint32_t>(acks_.size());
      acks_.push_back({root, edges});
    }
  }
  void add(wire::Roots roots, std::uint64_t edges) {
    if (!is_on_) return;
    for (const wire::Root root : roots) add(root, edges);
  }
  /// Adds the edges of a batch's rows from `first` up to `last`, as `task` receives them.
  void add(const wire::Descent& descent, std::uint64_t seed, std::uint32_t task, std::uint32_t first,
           std::uint32_t last) {
    if (!is_on_) return;
    if (descent.ascends && last - first > 1)
      ranges_.push_back({0, first, last - first, descent.root, wire::edge_source(seed, task)});
    else
      add(descent.roots(), wire::edges_of(seed, task, first, last));
  }

  /// Sends at once.
  void fail(wire::Root root, std::string_view cause);

  /// All the children of what was acked must have been added.
  void flush();

 private:
  const topology::Layout& layout_;
  transport::Outlet& outlet_;
  wire::Header header_;
  bool is_on_;
  std::vector<wire::Ack> acks_;
  std::vector<wire::AckRange> ranges_;
  std::array<std::uint32_t, 2048> places_{};
};

}  // namespace gale::routing
