#include "transport/zmq_carrier.hpp"

#include <fmt/core.h>

namespace gale::transport {
namespace {

constexpr const char* own_publisher = "inproc://publisher";

/// A subscription that matches no frame. It is made last, so it shows that the others are in place.
std::string greeting(std::uint32_t incarnation, std::uint32_t node) {
  return fmt::format("node {} is in incarnation {}", node, incarnation);
}

}  // namespace

ZmqCarrier::ZmqCarrier(Network& network, std::vector<Link> links, std::uint32_t node,
                       const control::Endpoints& addresses, Deliver deliver)
    : links_(std::move(links)),
      node_(node),
      deliver_(std::move(deliver)),
      inbox_(network, Socket::Type::pull),
      publisher_(network, Socket::Type::publish),
      subscriber_(network, Socket::Type::subscribe),
      endpoints_{inbox_.bind(addresses.inbox), publisher_.bind(addresses.publisher)} {
  publisher_.bind(own_publisher);
  for (const Link& link : links_) {
    if (link.from == node && link.topic == 0) pushers_.try_emplace(link.to, network, Socket::Type::push);
  }
}

void ZmqCarrier::connect(std::uint32_t incarnation, const std::vector<control::Endpoints>& nodes) {
  for (auto& [node, pusher] : pushers_) {
    pusher.reopen();
    pusher.connect(nodes.at(node).inbox);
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
    subscriber_.connect(node == node_ ? own_publisher : nodes.at(node).publisher);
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
