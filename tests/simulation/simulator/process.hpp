// A simulated worker or acker: the real switchboard and executors or acker, driven as
// transport::Node drives them.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "acker/acker.hpp"
#include "control/directive.hpp"
#include "control/report.hpp"
#include "simulation/simulator/network.hpp"
#include "simulation/simulator/thread.hpp"
#include "transport/switchboard.hpp"

namespace gale::sim {

/// What all of a topology's processes share.
struct Surroundings {
  const topology::Layout& layout;
  Scheduler& scheduler;
  storage::DeadLetterSink& dead_letters;
  decltype(executor::Services::find_plugin) find_plugin;
};

/// Dead or alive, it must outlive the scheduler's last event.
class Process final : public transport::Carrier, public storage::DeadLetterSink {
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

 private:
  void deliver(std::uint32_t executor, wire::Frame frame) override;
  void push(std::uint32_t node, wire::Frame frame) override;
  void publish(wire::Frame frame) override;
  void store(std::span<const storage::DeadLetter> letters) override;

  void follow(const std::shared_ptr<const control::Directive>& directive);
  void beat();
  void step_soon();
  void step();

  Scheduler& scheduler_;
  Network& network_;
  storage::DeadLetterSink& dead_letters_;
  const std::uint32_t node_;
  const std::vector<transport::Link> links_;
  Report report_;
  transport::Switchboard switchboard_;
  executor::Services services_;
  std::map<std::uint32_t, Thread> threads_;
  std::optional<acker::Acker> acker_;
  std::shared_ptr<const control::Directive> directive_ = std::make_shared<control::Directive>();
  control::NodeState state_;
  control::NodeState reported_;
  Time directive_line_;
  Time report_line_;
  bool step_due_ = false;
  bool dead_ = false;
};

}  // namespace gale::sim
