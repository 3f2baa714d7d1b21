// One executor's open batches and outgoing channels, for one incarnation.
//
// A batch leaves when it is full or at `flush`. One that is full and has no credit blocks the
// executor, which then takes no more input; but `add` never refuses, so a call can always finish.
//
// Under exactly-once, what a call emits may have to be taken back, row by row. So from `attempt` to
// `end_attempts` nothing leaves, and what comes of a held input waits in escrow. That part is in
// outbox_attempts.cpp.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "routing/ack_batcher.hpp"
#include "routing/escrow.hpp"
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
  bool fused = false;          ///< In this thread, so its batches are plain.
  bool listed = false;
  bool kept_full = false;
  std::uint64_t attempt = 0;  ///< The last that added to it.
  std::uint64_t picked = 0;   ///< For the router: a bit for each row in hand that goes this way.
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
  template <class EachRun, class EachTuple>
  void add(Lane& lane, wire::Origin origin, wire::RowsSize size, EachRun each_run, EachTuple each_tuple) {
    if (uses_escrow()) [[unlikely]] {
      add_to_escrow({&lane, origin, 0, size, owner_, attempt_}, each_run, each_tuple);
      return;
    }
    note_attempt(lane);
    add_to_batch(lane, origin, size, each_run, each_tuple);
  }
  /// See BatchWriter::lend. `weigh` the lane after the last.
  template <class EachRun>
  void add_in_place(Lane& lane, wire::Origin origin, wire::RowsSize size, EachRun each_run,
                    const gale_tray& tray) {
    note_attempt(lane);
    lane.batch.add_in_place(origin, size, each_run, tray);
  }
  void weigh(Lane& lane) {
    if (lane.batch.weight() >= lane.channel->batch_weight()) [[unlikely]]
      attempt_ != 0 ? keep_full(lane) : on_full(lane);
  }
  /// While it does, rows cannot be added in place, and those of one `add` must have the same roots.
  [[nodiscard]] bool uses_escrow() const { return owner_ != 0 || !escrow_.empty(); }

  /// What is added from now on belongs to this row of the running call. Rows only rise.
  void attempt(std::uint32_t row) { attempt_ = first_attempt_ + row; }
  /// And also to this held input, or to none for 0.
  void own(Escrow::Owner owner) { owner_ = owner; }
  void undo_attempts(std::uint32_t first_row);
  /// After the call: what was not undone stands.
  void end_attempts();
  /// Sends or drops what a held input owns. Not during a call.
  void judge(Escrow::Owner owner, bool stands);
  [[nodiscard]] std::size_t bytes_in_escrow() const { return escrow_.bytes(); }

  [[nodiscard]] AckBatcher& acks() { return acks_; }
  [[nodiscard]] std::uint64_t fresh_id() { return ids_.next(); }

  /// Sends each open batch that has credit, and then the acks. Returns how many went to other threads.
  std::size_t flush();
  /// Sends only those that stay in this thread, which costs no wake-up.
  void flush_fused();
  [[nodiscard]] bool has_unsent() const { return !open_.empty() || !acks_.empty(); }
  /// How many flushes have found new batches.
  [[nodiscard]] std::uint64_t flushes() const { return flushes_; }
  /// Puts a marker behind all that was added: on every channel, or on those within a cycle.
  void mark(const wire::Marker& marker);

  /// How much was sent since the last call, where 1 fills the windows of all of one bolt's executors.
  double take_windows_filled() { return std::exchange(windows_filled_, 0); }

  void accept_credit(const wire::Frame& frame);
  [[nodiscard]] bool is_blocked() const { return !blocking_.empty(); }
  /// Whether the running call should return, so that batches can leave.
  [[nodiscard]] bool needs_attention() const { return is_blocked() || !kept_full_.empty(); }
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

  struct Undo {
    Lane* lane;
    std::uint64_t attempt;
    std::optional<wire::BatchWriter::Mark> mark;  ///< None to bring the last spill back.
  };

  /// A batch that grew too large within an attempt.
  struct Spill {
    Lane* lane;
    wire::BatchWriter batch;
  };

  void note_attempt(Lane& lane) {
    if (attempt_ != 0 && std::exchange(lane.attempt, attempt_) != attempt_)
      undo_.push_back({&lane, attempt_, lane.batch.mark()});
  }

  template <class EachRun, class EachTuple>
  void add_to_batch(Lane& lane, wire::Origin origin, wire::RowsSize size, EachRun each_run,
                    EachTuple each_tuple) {
    if (lane.batch.empty()) [[unlikely]]
      open(lane);
    lane.batch.add(origin, size, each_run, each_tuple);
    weigh(lane);
  }

  template <class EachRun, class EachTuple>
  [[gnu::noinline]] void add_to_escrow(Escrow::Parcel parcel, EachRun each_run, EachTuple each_tuple) {
    each_run([&](const wire::Descent& descent, std::uint32_t /*rows*/) {
      parcel.root = descent.roots().empty() ? 0 : descent.roots().front();
    });
    escrow_.add(parcel, each_tuple);
    check_amount(escrow_.bytes());
  }

  void add_exit(const topology::Connection& connection, transport::Outlet& outlet, wire::Header address);
  static void check_amount(std::size_t waiting);
  void open(Lane& lane);
  void on_full(Lane& lane);
  void keep_full(Lane& lane);
  void count_edges(Lane& lane);
  bool ship_on_credit(Lane& lane);
  void ship(Lane& lane, wire::BatchWriter& batch);

  const topology::Layout& layout_;
  AckBatcher acks_;
  wire::IdSource ids_;
  std::unordered_map<std::uint32_t, Exit> exits_;  ///< By the receiving component.
  double windows_filled_ = 0;
  std::uint64_t flushes_ = 0;
  bool opened_ = false;  ///< Since the last flush.
  std::vector<Lane*> open_;
  std::vector<Lane*> fused_;
  std::vector<transport::Channel*> blocking_;

  std::uint64_t attempt_ = 0;  ///< 0 if what is added cannot be undone.
  std::uint64_t first_attempt_ = 1;
  Escrow::Owner owner_ = 0;
  std::vector<Undo> undo_;
  std::vector<Lane*> kept_full_;
  std::vector<Spill> spilled_;
  std::size_t spilled_weight_ = 0;
  Escrow escrow_;
};

}  // namespace gale::routing
