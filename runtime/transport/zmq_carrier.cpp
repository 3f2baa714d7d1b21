#include "transport/zmq_carrier.hpp"

#include <fmt/core.h>

namespace gale::transport {
namespace {

constexpr const char* own_publisher = "inproc://publisher";

/// A subscription that matches no frame. It is made last, so it shows that the others are in place.
std::string greeting(std::uint32_t incarnation, std::uint32_t node) {
  return fmt::format("node {} is in incarnation {}", node, incarnation);
}

std::string tcp_address(const control::Links& reach, std::uint32_t steps) {
  if (reach.port == 0) return fmt::format("tcp://{}:*", reach.address);
  return fmt::format("tcp://{}:{}", reach.address, reach.port + (steps * control::Links::port_step));
}

}  // namespace

ZmqCarrier::ZmqCarrier(Network& network, const topology::Layout& layout, std::uint32_t node,
                       const control::Links& reach, Deliver deliver)
    : links_(links_of(layout, node)),
      node_(node),
      deliver_(std::move(deliver)),
      inbox_(network, Socket::Type::pull),
      publisher_(network, Socket::Type::publish),
      subscriber_(network, Socket::Type::subscribe),
      endpoints_{inbox_.bind(fresh_ipc_address()), publisher_.bind(fresh_ipc_address()), reach.host} {
  publisher_.bind(own_publisher);
  if (!reach.address.empty()) {
    endpoints_.tcp_inbox = inbox_.bind(tcp_address(reach, layout.is_worker(node) ? 0 : 1));
    if (layout.is_worker(node)) endpoints_.tcp_publisher = publisher_.bind(tcp_address(reach, 2));
  }
  for (const Link& link : links_) {
    if (link.from == node && link.topic == 0) pushers_.try_emplace(link.to, network, Socket::Type::push);
  }
}

void ZmqCarrier::connect(std::uint32_t incarnation, const std::vector<control::Endpoints>& nodes) {
  for (auto& [node, pusher] : pushers_) {
    pusher.reopen();
    const control::Endpoints& peer = nodes.at(node);
    pusher.connect(is_near(peer) ? peer.inbox : peer.tcp_inbox);
  }

  std::set<std::uint32_t> publishers;
  std::set<std::uint32_t> topics;
  awaited_greetings_.clear();
  for (const Link& link : links_) {
    if (link.topic == 0) continue;
    if (link.from == node_) awaited_greetings_.insert('\1' + greeting(incarnation, link.to));
    if (link.to != node_) continue;
    publishers.insert(link.from);
    topics.insert(link.topic);
  }
  subscriber_.reopen();
  for (const std::uint32_t node : publishers) {
    const control::Endpoints& peer = nodes.at(node);
    subscriber_.connect(node == node_ ? own_publisher : is_near(peer) ? peer.publisher : peer.tcp_publisher);
  }
  for (const std::uint32_t topic : topics) {
    subscriber_.subscribe({reinterpret_cast<const char*>(&topic), sizeof topic});
  }
  subscriber_.subscribe(greeting(incarnation, node_));
}

bool ZmqCarrier::has_subscribers() {
  // A greeting can arrive before the directive that makes it expected, so all of them are kept.
  while (const auto subscription = publisher_.receive()) {
    if (subscription->bytes.starts_with('\1')) greetings_.emplace(subscription->bytes);
    if (subscription->bytes.starts_with('\0'))
      greetings_.erase('\1' + std::string(subscription->bytes.substr(1)));
  }
  return std::ranges::includes(greetings_, awaited_greetings_);
}

bool ZmqCarrier::receive(Switchboard& switchboard) {
  bool more = false;
  for (Socket* socket : {&inbox_, &subscriber_}) {
    int allowed = 64;
    for (; allowed > 0; --allowed) {
      const auto frame = socket->receive();
      if (!frame) break;
      switchboard.arrive(*frame);
    }
    more |= allowed == 0;
  }
  return more;
}

}  // namespace gale::transport
