// One subscription as a sending executor sees it: its grouping, and the lanes to choose from.
#pragma once

#include <cstdint>
#include <gale/value.hpp>
#include <span>
#include <vector>

#include "routing/dealer.hpp"
#include "routing/outbox.hpp"
#include "topology/plan.hpp"

namespace gale::routing {

/// A custom grouping.
class Chooser {
 public:
  virtual ~Chooser() = default;
  /// The ranks of the receiving tasks, valid until the next call. May throw.
  virtual std::span<const std::uint32_t> choose(std::uint32_t source_task, Values tuple) = 0;
};

struct Route {
  std::uint16_t edge = 0;
  topology::GroupingType grouping = topology::GroupingType::shuffle;
  bool closes_cycle = false;
  Dealer dealer;
  std::span<const std::uint32_t> key;
  std::vector<Lane*> lanes;
  Chooser* chooser = nullptr;
  std::vector<std::uint64_t> uses;  ///< For partial_key, by lane.
  std::size_t room = 0;  ///< About the weight that fills a batch of the lanes that it has used lately.

  /// It falls at once and rises slowly, so that one slow receiver among fast ones counts.
  void note_use(const Lane& lane) { room = std::min(lane.channel->batch_weight(), room + (room / 8) + 64); }
};

}  // namespace gale::routing
