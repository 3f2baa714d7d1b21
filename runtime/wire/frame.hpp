// What workers and ackers send each other. A frame is a Header and a body, in the machine's byte
// order: all of a topology's processes run one build.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "wire/buffer.hpp"
#include "wire/root.hpp"

namespace gale::wire {

enum class Kind : std::uint32_t {  // NOLINT(performance-enum-size): fills its place in Header
  heartbeat,                       ///< Empty. Shows that a link is alive and has lost nothing.
  wake,                            ///< Empty. From another thread of the same process.
  batch,                           ///< See batch.hpp.
  marker,                          ///< A Marker, in order with the channel's batches.
  credit,                          ///< A Credit.
  inits,                           ///< Acks from a spout, which start their trees.
  acks,                            ///< Acks from a bolt. A frame takes effect as a whole.
  failure,                         ///< A Root and the cause, from a bolt to the acker and on to the spout.
  completed,                       ///< Roots, from the acker to their spout.
  letter,                          ///< A Letter, its reason and its msgpack row, from a bolt to the spout.
  locate,   ///< A Root and a ticket, from a bolt that has a dead letter under exactly-once to the spout.
  located,  ///< The ticket and a msgpack array with the source, in answer.
  epoch,    ///< An EpochNote, between an executor and the coordinator.
};

struct Header {
  std::uint32_t topic = 0;  ///< 0, or a published edge's index plus 1. First, as SUB matches prefixes.
  Kind kind = Kind::heartbeat;
  std::uint32_t incarnation = 0;
  std::uint32_t from = 0;  ///< The sending executor.
  std::uint32_t to = 0;    ///< The receiving executor, unless it is published or for an acker.
  // Between processes only:
  std::uint32_t node = 0;
  std::uint32_t sequence = 0;
  std::uint32_t size = 0;
};

/// Whether an epoch is the last, and why.
// NOLINTNEXTLINE(performance-enum-size): fills its place
enum class Ending : std::uint32_t { none, stopped, complete };

/// See acker/coordinator.hpp.
struct EpochNote {
  enum class Type : std::uint32_t {  // NOLINT(performance-enum-size): fills its place
    begin,
    resume,
    committed,
    hurry,  ///< This epoch should begin now.
    done,   ///< The sender needs no epoch but the last.
    copied,
    stored,  ///< A packed checkpoint::Contribution follows.
    // See acker/watermarks.hpp.
    partitions,    ///< From a spout. An OpenPartition follows for each.
    times,         ///< From a bolt. A LatestTime follows for each origin that it has heard in this epoch.
    times_passed,  ///< The same from a bolt that passes the time field on to `bolt`.
    watermark,     ///< In answer.
    hold_back,     ///< From a bolt whose timers have fired.
  };

  Type type = Type::begin;
  Ending ending = Ending::none;
  std::uint64_t epoch = 0;
  std::int64_t time = 0;
  std::uint64_t bolt = 0;
};

/// Times are cut off at this, either way, so that no span can make them overflow.
inline constexpr std::int64_t farthest_time = std::int64_t{1} << 61U;

struct OpenPartition {
  std::uint64_t origin = 0;
  std::uint32_t caught_up = 0;
  std::uint32_t has_emitted = 0;  ///< In this epoch, whether or not that reached any bolt with time.
};

/// See topology::TimeGauge.
constexpr std::uint64_t on_scale(std::uint64_t origin, std::uint64_t scale) { return origin | scale << 40U; }

struct LatestTime {
  std::uint64_t origin = 0;  ///< On its scale.
  std::int64_t time = 0;
};

struct Marker {
  enum class Type : std::uint32_t {  // NOLINT(performance-enum-size): fills its place
    drain,                           ///< The spouts have nothing new, and wait for their trees.
    round,                           ///< Between the members of a cycle; see executor/end_of_input.hpp.
    end,                             ///< No tuple follows.
    checkpoint,                      ///< The end of an epoch.
  };
  Type type = Type::drain;
  std::uint32_t complete = 0;  ///< 1 if the input is over, 0 if the run was stopped.
  std::uint32_t round = 0;
  std::uint32_t quiet_rounds = 0;
  std::uint32_t concluded_rounds = 0;
  Ending ending = Ending::none;
  std::uint64_t epoch = 0;
};

struct Credit {
  std::uint32_t returned = 0;  ///< The weight of the batches that are done.
  std::uint32_t window = 0;    ///< How much may be on its way from now on.
};

struct Ack {
  Root root = 0;
  std::uint64_t edges = 0;
};

/// An Ack for each of some rows whose roots ascend. Among a frame's Acks, it is known by its mark.
struct AckRange {
  Root mark = 0;
  std::uint32_t first_row = 0;
  std::uint32_t rows = 0;
  Root first_root = 0;
  std::uint64_t edge_source = 0;
};

/// A dead letter is a child of the failed input, which the spout acks once it is stored.
struct Letter {
  Ack ack;
  std::uint16_t task = 0;
  std::uint16_t edge = 0;
  std::uint32_t in_a_row = 0;  ///< How many its task has had, this one included.
  std::uint32_t attempts = 0;  ///< 0 if the spout's count applies.
  std::uint32_t reason_size = 0;
};

inline Buffer start_frame(const Header& header, std::size_t body_size = 64) {
  Buffer frame;
  frame.room(sizeof header + body_size);
  frame.put(header);
  return frame;
}

/// Takes things from the front of a frame, and throws if it is too short for them.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw Error("a frame is cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  template <class T>
  T get() {
    T item;
    std::memcpy(&item, take(sizeof item).data(), sizeof item);
    return item;
  }
  template <class T>
  void get_all(std::size_t count, std::vector<T>& items) {
    const std::string_view bytes = take(count * sizeof(T));
    items.resize(count);
    if (count > 0) std::memcpy(items.data(), bytes.data(), bytes.size());
  }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

inline Header header_of(std::string_view frame) { return Reader(frame).get<Header>(); }

inline Reader body_of(const Frame& frame) {
  Reader reader(frame.bytes);
  reader.take(sizeof(Header));
  return reader;
}

}  // namespace gale::wire
