// The main thread of a worker or acker: it follows directives, keeps the links and sends reports.
#pragma once

#include <functional>
#include <memory>

#include "base/clock.hpp"
#include "control/directive.hpp"
#include "control/report.hpp"
#include "os/files.hpp"
#include "os/wait.hpp"
#include "topology/layout.hpp"
#include "transport/socket.hpp"
#include "transport/switchboard.hpp"
#include "transport/zmq_carrier.hpp"

namespace gale::transport {

/// What makes a node a worker or an acker. Called on the main thread, except `deliver`.
class Role {
 public:
  virtual ~Role() = default;

  /// Any thread that sends.
  virtual void deliver(std::uint32_t executor, wire::Frame frame) = 0;
  /// A new incarnation is heard of here before any of its frames is delivered.
  virtual void follow(const std::shared_ptr<const control::Directive>& directive) = 0;
  /// Follows each round of deliveries, and updates `state`. Returns when to call again.
  virtual Time step(control::NodeState& state) = 0;
  /// Whether its tasks exist, and whether they are gone after the directive to exit.
  [[nodiscard]] virtual bool is_ready() const { return true; }
  [[nodiscard]] virtual bool has_closed() const { return true; }
  [[nodiscard]] virtual std::vector<control::ExecutorReport> figures() const { return {}; }
};

class Node {
 public:
  Node(const control::Assignment& assignment, os::Path assignment_file);

  [[nodiscard]] const topology::Layout& layout() const { return layout_; }
  [[nodiscard]] Network& network() { return network_; }
  [[nodiscard]] Outlet& outlet() { return switchboard_; }
  /// Ring it to have the role stepped.
  [[nodiscard]] const os::Doorbell& doorbell() const { return doorbell_; }

  /// Nothing may be sent before the role hears a directive. Returns once it has closed.
  void serve(Role& role);

 private:
  void call_supervisor(const control::Endpoints& supervisor);
  void follow_directives();
  void look_for_supervisor();
  /// Updates `state`, and reports it when due. Returns when to call again.
  Time check_links(control::NodeState& state, Time now);
  void report(const control::NodeState& state);

  topology::Layout layout_;
  Network network_;
  ZmqCarrier carrier_;
  Switchboard switchboard_;
  Socket directives_;
  Socket reports_;
  os::Doorbell doorbell_;
  Role* role_ = nullptr;
  std::shared_ptr<const control::Directive> directive_ = std::make_shared<control::Directive>();
  control::Report last_report_;
  Time next_beat_;
  std::uint32_t beats_connecting_ = 0;

  os::Path assignment_file_;
  control::Endpoints supervisor_;
  bool outlives_supervisor_;
  std::uint32_t beats_alone_ = 0;
};

/// The whole of `main` for a process whose one argument is its assignment's file.
int run_node(int argc, char** argv, const std::function<void(const control::Assignment&, Node&)>& serve);

}  // namespace gale::transport
