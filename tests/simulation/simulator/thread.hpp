// Drives one real chain of executors as worker::ExecutorThread does, with the real watchdog looking on.
#pragma once

#include <map>
#include <vector>

#include "executor/chain.hpp"
#include "simulation/simulator/scheduler.hpp"
#include "worker/watchdog.hpp"

namespace gale::sim {

/// It must outlive the scheduler's last event.
class Thread {
 public:
  Thread(Scheduler& scheduler, const executor::Services& services, std::uint32_t head);

  [[nodiscard]] const executor::Chain::Members& executors() const { return chain_.members(); }
  void deliver(wire::Frame frame);

  /// Whether the watchdog would have ended the worker.
  [[nodiscard]] bool was_stuck() const { return was_stuck_; }

 private:
  void run_by(Time time);
  void run();
  void look(Time from, Time to);

  Scheduler& scheduler_;
  executor::Chain chain_;
  std::vector<worker::Watchdog> watchdogs_;
  std::multimap<Time, wire::Frame> inbox_;  ///< By the sender's clock, which may be ahead.
  Time busy_until_;
  Time due_ = never;
  std::uint64_t turn_ = 0;  ///< Of the one event that still counts.
  bool was_stuck_ = false;
};

}  // namespace gale::sim
