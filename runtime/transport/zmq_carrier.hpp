// One process's data sockets: a PULL, a PUSH to each peer, and a publisher and subscriber for `all`.
// Carrying is for any thread; all else is for one.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "control/assignment.hpp"
#include "transport/socket.hpp"
#include "transport/switchboard.hpp"

namespace gale::transport {

class ZmqCarrier final : public Carrier {
 public:
  using Deliver = std::function<void(std::uint32_t executor, wire::Frame frame)>;

  ZmqCarrier(Network& network, const topology::Layout& layout, std::uint32_t node,
             const control::Links& reach, Deliver deliver);

  void deliver(std::uint32_t executor, wire::Frame frame) override { deliver_(executor, std::move(frame)); }
  void push(std::uint32_t node, wire::Frame frame) override { pushers_.at(node).send(std::move(frame)); }
  void publish(wire::Frame frame) override { publisher_.send(std::move(frame)); }

  [[nodiscard]] const control::Endpoints& endpoints() const { return endpoints_; }

  /// Replaces all outgoing connections, so that none of them leads to a process that is gone.
  void connect(std::uint32_t incarnation, const std::vector<control::Endpoints>& nodes);
  /// Whether every subscriber has subscribed since `connect`. Until then, publishing loses frames.
  bool has_subscribers();

  /// Passes on some of what has arrived. Returns false once nothing is left.
  bool receive(Switchboard& switchboard);
  [[nodiscard]] std::array<int, 2> descriptors() const {
    return {inbox_.descriptor(), subscriber_.descriptor()};
  }

 private:
  [[nodiscard]] bool is_near(const control::Endpoints& peer) const { return peer.host == endpoints_.host; }

  std::vector<Link> links_;
  std::uint32_t node_;
  Deliver deliver_;
  Socket inbox_;
  Socket publisher_;
  Socket subscriber_;
  std::map<std::uint32_t, Socket> pushers_;
  control::Endpoints endpoints_;
  std::set<std::string> awaited_greetings_;
  std::set<std::string> greetings_;
};

}  // namespace gale::transport
