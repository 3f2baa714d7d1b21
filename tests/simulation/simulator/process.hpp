// A simulated worker or acker: the real switchboard and executors or acker, driven as
// transport::Node drives them.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "acker/role.hpp"
#include "control/directive.hpp"
#include "control/report.hpp"
#include "simulation/simulator/mount.hpp"
#include "simulation/simulator/network.hpp"
#include "simulation/simulator/thread.hpp"
#include "transport/switchboard.hpp"

namespace gale::sim {

/// What all of a topology's processes share.
struct Surroundings {
  const topology::Layout& layout;
  Scheduler& scheduler;
  Disk& disk;
  decltype(executor::Services::find_plugin) find_plugin;
};

/// Dead or alive, it must outlive the scheduler's last event.
class Process final : public transport::Carrier {
 public:
  using Report = std::function<void(const control::NodeState&)>;

  Process(const Surroundings& around, Network& network, std::uint32_t node, std::uint32_t launch,
          Report report);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() override { kill(); }

  /// The directive takes a while to get there.
  void direct(const std::shared_ptr<const control::Directive>& directive);
  void arrive(const wire::Frame& frame);
  /// Its tasks are destroyed, and nothing that they do then gets out.
  void kill();

  [[nodiscard]] const std::map<std::uint32_t, Thread>& threads() const { return threads_; }
  [[nodiscard]] const std::vector<executor::Executor*>& executors() const { return executors_; }

 private:
  void deliver(std::uint32_t executor, wire::Frame frame) override;
  void push(std::uint32_t node, wire::Frame frame) override;
  void publish(wire::Frame frame) override;

  void follow(const std::shared_ptr<const control::Directive>& directive);
  void beat();
  void step_soon();
  void step();
  // These return whether the process is ready.
  bool step_worker();
  bool step_acker();

  Scheduler& scheduler_;
  Network& network_;
  const std::uint32_t node_;
  const std::vector<transport::Link> links_;
  Report report_;
  Mount mount_;
  transport::Switchboard switchboard_;
  executor::Services services_;
  std::map<std::uint32_t, Thread> threads_;  ///< By their head.
  std::vector<executor::Executor*> executors_;
  std::optional<acker::AckerRole> acker_;
  std::shared_ptr<const control::Directive> directive_ = std::make_shared<control::Directive>();
  control::NodeState state_;
  control::NodeState reported_;
  Time directive_line_;
  Time report_line_;
  Time alarm_ = never;
  bool step_due_ = false;
  bool dead_ = false;
};

}  // namespace gale::sim
