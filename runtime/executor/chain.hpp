// The executors that share a thread: one, and the bolts that are fused to it. Each is whole, with its own
// counters, failures and part in checkpoints. Only the frames between them never leave the thread.
//
// Like an executor, it is a state machine for whoever drives it.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "executor/executor.hpp"

namespace gale::executor {

class Chain final : private transport::Outlet {
 public:
  using Members = std::vector<std::unique_ptr<Executor>>;

  /// `head` is as in topology::Placement.
  Chain(const Services& services, std::uint32_t head);

  /// Each comes after its sender. Any thread.
  [[nodiscard]] const Members& members() const { return members_; }
  [[nodiscard]] bool is_closed() const;

  /// Takes a frame for any of them.
  void deliver(const wire::Frame& frame);
  /// As Executor::step.
  Time step();

 private:
  void send(wire::Buffer frame) override;
  void send_to_acker(std::uint32_t acker, wire::Buffer frame) override {
    outside_.send_to_acker(acker, std::move(frame));
  }
  /// Returns whether there was any.
  bool hand_over();

  transport::Outlet& outside_;
  Services services_;
  Members members_;
  std::deque<wire::Frame> within_;
  bool had_work_ = false;  ///< In the last step.
};

}  // namespace gale::executor
