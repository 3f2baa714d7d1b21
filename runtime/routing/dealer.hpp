// A shuffle's turns. Each lane gets the same number of tuples in a round: one at first and at low
// rates, and more once that fills batches, as long as it stays within 1% of a receiver's share.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "routing/outbox.hpp"

namespace gale::routing {

class Dealer {
 public:
  /// Senders start at different lanes, so with more of them their unevenness partly cancels.
  Dealer(const Outbox& outbox, std::uint32_t sender, std::uint32_t senders)
      : outbox_(&outbox), turn_(sender), hand_per_share_(std::sqrt(senders) / 100) {}

  /// Passes over receivers that are behind, unless all are.
  Lane& deal(std::span<Lane* const> lanes) {
    if (left_in_hand_ == 0 || lane_->channel->is_behind()) {
      for (std::size_t passed = 0; passed <= lanes.size(); ++passed) {
        next_turn(lanes);
        if (!lane_->channel->is_behind()) break;
      }
    }
    --left_in_hand_;
    ++dealt_;
    return *lane_;
  }

 private:
  void next_turn(std::span<Lane* const> lanes) {
    if (turns_left_-- == 0) start_round(lanes.size());
    lane_ = lanes[turn_++ % lanes.size()];
    left_in_hand_ = hand_;
  }

  [[gnu::noinline]] void start_round(std::size_t lanes) {
    const std::uint64_t flushes = outbox_->flushes() - std::exchange(flushes_at_round_, outbox_->flushes());
    const std::uint64_t per_flush = (dealt_ - std::exchange(dealt_at_round_, dealt_)) / (flushes + 1);
    const double even = static_cast<double>(dealt_) / static_cast<double>(lanes) * hand_per_share_;
    hand_ = std::clamp<std::uint64_t>(std::min(per_flush, static_cast<std::uint64_t>(even)), 1, 256);
    turns_left_ = lanes - 1;
  }

  const Outbox* outbox_;
  Lane* lane_ = nullptr;
  std::uint64_t left_in_hand_ = 0;
  std::uint64_t dealt_ = 0;
  std::uint64_t turn_;
  std::uint64_t hand_ = 1;
  std::uint64_t turns_left_ = 0;
  std::uint64_t dealt_at_round_ = 0;
  std::uint64_t flushes_at_round_ = 0;
  double hand_per_share_;
};

}  // namespace gale::routing
