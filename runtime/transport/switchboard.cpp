#include "transport/switchboard.hpp"

#include <fmt/core.h>

#include <set>

namespace gale::transport {
namespace {

void add_acker_links(const topology::Layout& layout, std::vector<Link>& links) {
  if (layout.plan().ackers == 0) return;
  std::set<std::pair<std::uint32_t, std::uint32_t>> pairs;
  std::set<std::uint32_t> ackers;
  const auto add = [&](std::uint32_t acker, std::uint32_t answered) {
    if (pairs.emplace(acker, answered).second) links.push_back({acker, answered});
    if (!ackers.insert(acker).second) return;
    for (std::uint32_t worker = 0; worker < layout.plan().workers; ++worker) links.push_back({worker, acker});
  };
  const bool coordinated = is_resumable(layout.plan());
  for (const topology::Placement& executor : layout.executors()) {
    if (coordinated) add(layout.node_of_acker(0), executor.worker);
    if (layout.plan().guarantee == topology::Guarantee::at_least_once &&
        layout.plan().components[executor.component].spout) {
      add(layout.node_of_acker(layout.acker_of(executor.first_task)), executor.worker);
    }
  }
}

}  // namespace

std::vector<Link> links_of(const topology::Layout& layout, std::uint32_t node) {
  std::vector<Link> links;
  for (std::uint32_t worker = 0; layout.is_worker(node) && worker < layout.plan().workers; ++worker) {
    if (worker != node) links.insert(links.end(), {{node, worker}, {worker, node}});
  }
  add_acker_links(layout, links);
  for (const topology::Connection& connection : layout.connections()) {
    if (!connection.published) continue;
    const std::vector<std::uint32_t> subscribers = layout.workers_of(connection.to);
    for (const std::uint32_t from : layout.workers_of(connection.from)) {
      for (const std::uint32_t to : subscribers) {
        if (from == node || to == node) links.push_back({from, to, connection.edges.front() + 1});
      }
    }
  }
  std::erase_if(links, [&](const Link& link) { return link.from != node && link.to != node; });
  return links;
}

Switchboard::Switchboard(const topology::Layout& layout, std::uint32_t node, Carrier& carrier)
    : layout_(layout), node_(node), carrier_(carrier) {
  for (const Link& link : links_of(layout, node)) {
    if (link.from == node) senders_.try_emplace({link.topic == 0 ? link.to : 0, link.topic});
    if (link.to == node) receivers_.try_emplace({link.from, link.topic});
  }
}

void Switchboard::send(wire::Buffer frame) {
  const wire::Header header = wire::header_of(frame.view());
  if (header.topic != 0) {
    transmit({0, header.topic}, std::move(frame));
  } else if (const std::uint32_t worker = layout_.executors()[header.to].worker; worker != node_) {
    transmit({worker, 0}, std::move(frame));
  } else {
    carrier_.deliver(header.to, std::move(frame).release());
  }
}

void Switchboard::send_to_acker(std::uint32_t acker, wire::Buffer frame) {
  transmit({layout_.node_of_acker(acker), 0}, std::move(frame));
}

void Switchboard::transmit(Key link, wire::Buffer frame) {
  Sender& sender = senders_.at(link);
  wire::Header header = wire::header_of(frame.view());
  const std::scoped_lock lock(sender.mutex);
  if (header.incarnation != sender.incarnation) return;
  header.node = node_;
  header.sequence = ++sender.sequence;
  header.size = static_cast<std::uint32_t>(frame.size());
  std::memcpy(frame.data(), &header, sizeof header);
  if (header.topic != 0) {
    carrier_.publish(std::move(frame).release());
  } else {
    carrier_.push(link.first, std::move(frame).release());
  }
}

void Switchboard::reset(std::uint32_t incarnation) {
  incarnation_ = incarnation;
  fault_.clear();
  for (auto& [link, receiver] : receivers_) receiver = {};
  for (auto& [link, sender] : senders_) {
    const std::scoped_lock lock(sender.mutex);
    sender.incarnation = incarnation;
    sender.sequence = 0;
  }
}

void Switchboard::arrive(const wire::Frame& frame) {
  // A frame that names no link is dropped here, and missed on its own link.
  if (frame.bytes.size() < sizeof(wire::Header) || !fault_.empty()) return;
  const wire::Header header = wire::header_of(frame.bytes);
  const auto link = receivers_.find({header.node, header.topic});
  if (header.incarnation != incarnation_ || link == receivers_.end()) return;

  Receiver& receiver = link->second;
  receiver.silence = 0;
  if (header.sequence != ++receiver.sequence) {
    blame(header.node, fmt::format("delivered frame {} in place of {}", header.sequence, receiver.sequence));
  } else if (header.size != frame.bytes.size()) {
    blame(header.node, fmt::format("cut frame {} short", header.sequence));
  }
  if (!fault_.empty() || header.kind == wire::Kind::heartbeat) return;

  if (header.topic == 0) {
    carrier_.deliver(header.to, frame);
    return;
  }
  for (const std::uint32_t executor : layout_.executors_of(layout_.plan().edges[header.topic - 1].to)) {
    if (layout_.executors()[executor].worker == node_) carrier_.deliver(executor, frame);
  }
}

void Switchboard::beat() {
  for (auto& [link, sender] : senders_) {
    transmit(link, wire::start_frame({.topic = link.second, .incarnation = incarnation_}));
  }
  for (auto& [link, receiver] : receivers_) {
    if (++receiver.silence > silent_beats) blame(link.first, fmt::format("was silent for {}s", silent_beats));
  }
}

void Switchboard::blame(std::uint32_t node, std::string_view what) {
  if (!fault_.empty()) return;
  fault_ = fmt::format("the link from {} to {} {}", layout_.node_name(node), layout_.node_name(node_), what);
}

}  // namespace gale::transport
