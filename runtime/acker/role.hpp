// What an acker process does: it tracks trees and, if it is the first, coordinates checkpoints.
#pragma once

#include <optional>

#include "acker/acker.hpp"
#include "acker/coordinator.hpp"
#include "transport/node.hpp"

namespace gale::acker {

class AckerRole final : public transport::Role {
 public:
  AckerRole(Surroundings around, std::uint32_t node)
      : around_(std::move(around)),
        coordinates_(node == around_.layout.node_of_acker(0) && is_resumable(around_.layout.plan())) {}

  void deliver(std::uint32_t /*executor*/, wire::Frame frame) override {
    if (wire::header_of(frame.bytes).kind != wire::Kind::epoch) {
      if (acker_) acker_->deliver(frame);
    } else if (coordinator_) {
      coordinator_->deliver(frame);
    }
  }

  void follow(const std::shared_ptr<const control::Directive>& directive) override {
    if (directive->phase == control::Phase::exit) {
      coordinator_.reset();
    } else if (std::exchange(incarnation_, directive->incarnation) != directive->incarnation) {
      acker_.emplace(around_.layout, incarnation_, around_.outlet);
      if (coordinates_) coordinator_.emplace(around_, directive);
    } else if (coordinator_) {
      coordinator_->follow(directive);
    }
  }

  Time step(control::NodeState& state) override {
    if (acker_) acker_->flush();
    return coordinator_ ? coordinator_->step(state) : never;
  }

  [[nodiscard]] bool is_ready() const override { return !coordinator_ || coordinator_->is_ready(); }

 private:
  Surroundings around_;
  bool coordinates_;
  std::uint32_t incarnation_ = 0;
  std::optional<Acker> acker_;
  std::optional<Coordinator> coordinator_;
};

}  // namespace gale::acker
