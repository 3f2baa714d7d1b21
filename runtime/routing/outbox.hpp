// One executor's open batches and outgoing channels, for one incarnation.
//
// A batch leaves when it is full or at `flush`. One that is full and has no credit blocks the
// executor, which then takes no more input; but `add` never refuses, so a call can always finish.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "routing/ack_batcher.hpp"
#include "topology/layout.hpp"
#include "transport/channel.hpp"
#include "wire/batch_writer.hpp"

namespace gale::routing {

/// The way to one task or, on a published channel, to all of a bolt's.
struct Lane {
  wire::BatchWriter batch;
  transport::Channel* channel = nullptr;
  std::uint32_t first_task = 0;
  std::uint32_t tasks = 1;
  std::uint32_t channels = 1;  ///< How many lead to its bolt.
  bool local = false;          ///< In this worker.
  bool listed = false;
  std::uint64_t picked = 0;  ///< For the router: a bit for each row in hand that goes this way.
};

class Outbox {
 public:
  Outbox(const topology::Layout& layout, std::uint32_t executor, std::uint32_t incarnation,
         transport::Outlet& outlet, std::uint64_t seed);

  /// The lanes of one of this executor's connections, by the rank of their task.
  [[nodiscard]] std::span<Lane> lanes(const topology::Connection& connection) {
    return exits_.at(connection.to).lanes;
  }

  /// The arguments after the lane are those of BatchWriter::add.
  template <class Write>
  void add(Lane& lane, wire::Origin origin, wire::Roots roots, wire::RowsSize size, Write write) {
    if (lane.batch.empty()) [[unlikely]]
      open(lane);
    lane.batch.add(origin, roots, size, write);
    if (lane.batch.weight() >= lane.channel->batch_weight()) [[unlikely]]
      on_full(lane);
  }

  [[nodiscard]] AckBatcher& acks() { return acks_; }
  [[nodiscard]] std::uint64_t fresh_id() { return ids_.next(); }

  /// Sends each open batch that has credit, and then the acks.
  void flush();
  /// How many flushes have found new batches.
  [[nodiscard]] std::uint64_t flushes() const { return flushes_; }
  /// Puts a marker behind all that was added: on every channel, or on those within a cycle.
  void mark(const wire::Marker& marker);

  /// How much was sent since the last call, where 1 fills the windows of all of one bolt's executors.
  double take_windows_filled() { return std::exchange(windows_filled_, 0); }

  void accept_credit(const wire::Frame& frame);
  [[nodiscard]] bool is_blocked() const { return !blocking_.empty(); }
  /// Stops waiting for receivers that have just turned out to be behind, so that a shuffle can go
  /// round them. Returns when to call again.
  Time review(Time now);

 private:
  struct Exit {
    bool in_cycle = false;
    bool published = false;
    std::deque<transport::Channel> channels;
    std::vector<Lane> lanes;
  };

  void open(Lane& lane);
  void on_full(Lane& lane);
  void count_edges(Lane& lane);
  void ship(Lane& lane);

  const topology::Layout& layout_;
  AckBatcher acks_;
  wire::IdSource ids_;
  std::unordered_map<std::uint32_t, Exit> exits_;  ///< By the receiving component.
  double windows_filled_ = 0;
  std::uint64_t flushes_ = 0;
  bool opened_ = false;  ///< Since the last flush.
  std::vector<Lane*> open_;
  std::vector<transport::Channel*> blocking_;
};

}  // namespace gale::routing
