// What the test plugins saw, and the judge of the engine's verdicts. It knows the plan, and nothing
// of roots, edge ids or frames: every tuple carries a serial number, and the plugins say what they
// emit, receive and ack.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "storage/dead_letters.hpp"
#include "topology/plan.hpp"

namespace gale::sim {

using Serial = std::uint64_t;

/// One item of a spout's input, through all its attempts and all the spout's processes.
struct Record {
  struct Failure {
    Time time;
    std::string cause;
  };

  std::vector<Time> emits;  ///< By the plugin, so without the engine's replays.
  std::vector<Failure> failures;
  bool acked = false;
};

/// Moments count what the ledger hears, so they order events of one time too.
struct TaskStory {
  std::uint64_t inputs = 0;
  std::uint64_t last_input = 0;         ///< A moment.
  std::vector<std::uint64_t> finishes;  ///< Moments.
  std::vector<std::uint64_t> stops;     ///< Moments.
  std::vector<Time> ticks;
  std::size_t most_pending = 0;  ///< A spout's emits without a verdict.
};

class Ledger {
 public:
  /// One call of `execute`.
  struct Execution {
    bool acked = false;
    std::vector<Serial> children;
  };

  explicit Ledger(const topology::Plan& plan) : plan_(plan) {}

  // From the plugins:
  [[nodiscard]] Serial next_serial() const { return entries_.size(); }
  void emit(std::uint32_t component, std::uint32_t stream, std::size_t bytes,
            std::span<Execution* const> anchors);
  Execution& receive(Serial serial, std::uint32_t task);
  /// A spout heard an ack. If the engine may have replayed the tuple, one whole attempt is enough.
  void judge_ack(Serial serial, bool maybe_replayed);
  void object(std::string violation) { violations_.push_back(std::move(violation)); }
  std::uint64_t moment() { return ++moments_; }

  void store(std::span<const storage::DeadLetter> letters);

  /// How many tasks get each tuple of the stream.
  [[nodiscard]] std::size_t deliveries(std::uint32_t component, std::uint32_t stream) const;

  [[nodiscard]] const std::vector<std::string>& violations() const { return violations_; }
  [[nodiscard]] const std::vector<storage::DeadLetter>& letters() const { return letters_; }
  /// Deliveries that ended in neither an ack nor a dead letter.
  [[nodiscard]] std::size_t unsettled() const;
  /// Executions of a delivery beyond the first.
  [[nodiscard]] std::size_t repeats() const { return repeats_; }
  /// The verdicts `fail` that spouts heard.
  [[nodiscard]] std::size_t failures() const;
  /// The peak of the bytes that were emitted and not yet received, wherever they waited.
  [[nodiscard]] std::size_t most_bytes_in_flight() const { return most_bytes_in_flight_; }

  std::map<std::uint64_t, Record> records;
  std::map<std::uint32_t, TaskStory> tasks;

 private:
  /// A tuple is owed to one of a range of tasks.
  struct Delivery {
    std::uint32_t first_task = 0;
    std::uint32_t tasks = 0;
    bool buried = false;
    std::vector<const Execution*> executions;

    [[nodiscard]] bool is_settled() const;
  };
  struct Entry {
    std::vector<Delivery> deliveries;
    std::size_t bytes = 0;
    bool done = false;  ///< With all its descendants.
  };

  [[nodiscard]] std::vector<Delivery> owed(std::uint32_t component, std::uint32_t stream) const;
  Delivery* find(Serial serial, std::uint32_t task);
  bool is_done(Serial serial);
  bool are_children_done(const Execution& execution);

  const topology::Plan& plan_;
  std::deque<Entry> entries_;  ///< By serial.
  std::deque<Execution> executions_;
  std::vector<storage::DeadLetter> letters_;
  std::vector<std::string> violations_;
  std::uint64_t moments_ = 0;
  std::size_t repeats_ = 0;
  std::size_t bytes_in_flight_ = 0;
  std::size_t most_bytes_in_flight_ = 0;
};

}  // namespace gale::sim
