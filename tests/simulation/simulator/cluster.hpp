// A topology's simulated processes. It plays the supervisor's part, and the real director::reconcile
// decides.
#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "control/observation.hpp"
#include "simulation/simulator/process.hpp"

namespace gale::sim {

class Cluster {
 public:
  /// The processes start with the scheduler's next events. It must outlive the last.
  explicit Cluster(Surroundings around, const control::Directive& first = {});

  [[nodiscard]] Network& network() { return network_; }

  /// Like SIGKILL. A replacement follows. It does nothing to a node that is between processes.
  void kill(std::uint32_t node);
  /// Like the first SIGINT.
  void stop();
  /// Like SIGKILL for `gale run`: every process dies, and the directive stays as it is.
  void kill_all();
  void replay(const std::string& request);

  [[nodiscard]] const control::Directive& directive() const { return *directive_; }
  [[nodiscard]] bool is_over() const { return killed_ || directive_->phase == control::Phase::exit; }
  [[nodiscard]] std::uint32_t recoveries() const { return directive_->incarnation - 1; }
  /// Whether the workers ended at the end of the input.
  [[nodiscard]] bool is_complete() const;
  /// How each link broke, as its process noticed.
  [[nodiscard]] const std::vector<std::string>& broken_links() const { return broken_links_; }
  [[nodiscard]] bool had_stuck_call() const;
  /// The engine's own figures, over all the processes there have been.
  [[nodiscard]] control::Counts counts(std::string_view component) const;

 private:
  void supervise();
  void launch(std::uint32_t node);
  void end_process(std::uint32_t node);
  void hear(std::uint32_t node, const control::NodeState& state);
  void reconcile();

  Surroundings around_;
  Network network_;
  std::deque<Process> processes_;
  std::vector<Process*> nodes_;       ///< Null between processes.
  std::set<std::uint32_t> unreaped_;  ///< Dead, and not yet known to be.
  control::Desire desire_;
  control::Observation observation_;
  std::shared_ptr<const control::Directive> directive_;
  std::vector<std::string> broken_links_;
  bool killed_ = false;
};

}  // namespace gale::sim
