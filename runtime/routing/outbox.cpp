#include "routing/outbox.hpp"

#include <algorithm>

namespace gale::routing {

Outbox::Outbox(const topology::Layout& layout, std::uint32_t executor, std::uint32_t incarnation,
               transport::Outlet& outlet, std::uint64_t seed)
    : layout_(layout),
      acks_(layout, outlet,
            {.kind = layout.component_of(layout.executors()[executor].first_task).spout ? wire::Kind::inits
                                                                                        : wire::Kind::acks,
             .incarnation = incarnation}),
      ids_(seed) {
  for (const topology::Connection& connection : layout.connections()) {
    if (connection.from == layout.executors()[executor].component)
      add_exit(connection, outlet, {.incarnation = incarnation, .from = executor});
  }
}

void Outbox::add_exit(const topology::Connection& connection, transport::Outlet& outlet,
                      wire::Header address) {
  const topology::Placement& self = layout_.executors()[address.from];
  const topology::ComponentPlan& bolt = layout_.plan().components[connection.to];
  Exit& exit = exits_[connection.to];
  exit.in_cycle = connection.in_cycle;
  exit.published = connection.published;
  if (connection.published) {
    address.topic = connection.edges.front() + 1;
    exit.lanes.push_back({{},
                          &exit.channels.emplace_back(outlet, address, bolt.executors, false),
                          bolt.first_task,
                          bolt.tasks});
    return;
  }
  exit.lanes.reserve(bolt.tasks);
  const bool fused = connection.fused;
  for (const std::uint32_t receiver : layout_.executors_of(connection.to)) {
    address.to = receiver;
    transport::Channel& channel =
        exit.channels.emplace_back(outlet, address, 1, connection.closes_cycle,
                                   fused ? transport::full_plain_batch : transport::full_batch);
    const topology::Placement& place = layout_.executors()[receiver];
    if (fused && place.head != self.head) continue;
    for (std::uint32_t task = place.first_task; task < place.first_task + place.tasks; ++task) {
      exit.lanes.push_back(
          {{}, &channel, task, 1, fused ? 1 : bolt.executors, place.worker == self.worker, fused});
      if (fused) fused_.push_back(&exit.lanes.back());
    }
  }
}

void Outbox::open(Lane& lane) {
  lane.batch.open(ids_.next(), lane.fused);
  opened_ = true;
  if (!std::exchange(lane.listed, true)) open_.push_back(&lane);
}

void Outbox::on_full(Lane& lane) {
  transport::Channel& channel = *lane.channel;
  if (!channel.has_credit() && std::ranges::find(blocking_, &channel) == blocking_.end()) {
    blocking_.push_back(&channel);
  }
  if (!lane.batch.empty() && (channel.has_credit() || lane.batch.weight() >= channel.full_weight()))
    ship(lane, lane.batch);
  check_amount(channel.parked());
}

// Only a single call that emits without end gets this far.
void Outbox::check_amount(std::size_t waiting) {
  if (waiting > std::size_t{1} << 30U) throw Fatal("one call emitted more than the limit of 1 GiB");
}

void Outbox::count_edges(Lane& lane) {
  if (!acks_.is_on()) return;
  lane.batch.take_new_runs(
      [&](const wire::Descent& descent, std::uint64_t seed, std::uint32_t first, std::uint32_t last) {
        for (std::uint32_t i = 0; i < lane.tasks; ++i)
          acks_.add(descent, seed, lane.first_task + i, first, last);
      });
}

void Outbox::ship(Lane& lane, wire::BatchWriter& batch) {
  windows_filled_ += lane.channel->share_of_window(batch.weight()) / lane.channels;
  count_edges(lane);
  lane.channel->send(
      batch.seal(lane.channel->header(wire::Kind::batch), lane.tasks == 1 ? lane.first_task : 0));
}

std::size_t Outbox::flush() {
  std::size_t shipped = 0;
  flushes_ += std::exchange(opened_, false) ? 1 : 0;
  std::erase_if(open_, [&](Lane* lane) {
    if (ship_on_credit(*lane) && !lane->fused) ++shipped;
    count_edges(*lane);
    lane->listed = !lane->batch.empty();
    return !lane->listed;
  });
  acks_.flush();
  return shipped;
}

void Outbox::flush_fused() {
  for (Lane* lane : fused_) ship_on_credit(*lane);
}

bool Outbox::ship_on_credit(Lane& lane) {
  if (lane.batch.empty() || !lane.channel->has_credit()) return false;
  ship(lane, lane.batch);
  return true;
}

void Outbox::mark(const wire::Marker& marker) {
  for (auto& [component, exit] : exits_) {
    if (marker.type == wire::Marker::Type::round && !exit.in_cycle) continue;
    for (Lane& lane : exit.lanes) {
      if (!lane.batch.empty()) ship(lane, lane.batch);
    }
    for (transport::Channel& channel : exit.channels) {
      wire::Buffer frame = wire::start_frame(channel.header(wire::Kind::marker));
      frame.put(marker);
      channel.send(std::move(frame));
    }
  }
}

void Outbox::accept_credit(const wire::Frame& frame) {
  const std::uint32_t receiver = wire::header_of(frame.bytes).from;
  const std::uint32_t component = layout_.executors().at(receiver).component;
  const std::uint32_t rank = layout_.rank_of(receiver);
  Exit& exit = exits_.at(component);
  transport::Channel& channel = exit.channels[exit.published ? 0 : rank];
  channel.accept(exit.published ? rank : 0, wire::body_of(frame).get<wire::Credit>());
  if (channel.has_credit()) std::erase(blocking_, &channel);
}

Time Outbox::review(Time now) {
  Time next = never;
  std::erase_if(blocking_, [&](transport::Channel* channel) {
    const bool was_behind = channel->is_behind();
    next = std::min(next, channel->time_wait(now));
    return channel->is_behind() && !was_behind;
  });
  return next;
}

}  // namespace gale::routing
