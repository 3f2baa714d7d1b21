// What each process tells its supervisor once a second, and at once when its state changes.
// It is also the heartbeat. Figures are cumulative since the process started.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "control/assignment.hpp"
#include "control/checkpoint.hpp"
#include "metrics/histogram.hpp"

namespace gale::control {

/// An attempt that has failed, and left traces that only going back to the last checkpoint removes.
struct Rollback {
  enum class Blame : std::uint8_t { none, attempt, hopeless };

  std::uint32_t task = 0;   ///< 0 if there is none.
  std::uint64_t tuple = 0;  ///< Its input's fingerprint.
  Blame blame = Blame::none;
  std::string cause;

  bool operator==(const Rollback&) const = default;
};

/// The part of a report that the director acts on.
struct NodeState {
  Endpoints endpoints;       ///< Empty until the process has reported.
  std::uint32_t ready = 0;   ///< The incarnation that it is connected for, with its tasks created.
  std::uint32_t ended = 0;   ///< The incarnation in which all its executors reached their end.
  bool complete = false;     ///< That end was the end of the input.
  std::uint32_t broken = 0;  ///< The incarnation in which one of its links broke.
  std::string broken_link;   ///< How.
  std::string fatal;         ///< Why the topology cannot go on.
  Rollback rollback;
  std::uint32_t input_over = 0;   ///< The incarnation in which the coordinator saw the end of the input.
  Checkpoint prepared;            ///< The coordinator's latest that is wholly stored.
  std::uint32_t prepared_in = 0;  ///< In which incarnation.

  bool operator==(const NodeState&) const = default;
};

struct Counts {
  std::uint64_t emitted = 0;
  std::uint64_t executed = 0;
  std::uint64_t acked = 0;
  std::uint64_t failed = 0;
  std::uint64_t dead_lettered = 0;

  Counts& operator+=(const Counts& more) {
    emitted += more.emitted;
    executed += more.executed;
    acked += more.acked;
    failed += more.failed;
    dead_lettered += more.dead_lettered;
    return *this;
  }
};

struct ExecutorReport {
  std::uint32_t executor = 0;
  std::vector<Counts> tasks;
  Duration busy{0};
  Duration idle{0};
  Duration blocked{0};       ///< Waiting for credit.
  Duration current_call{0};  ///< How long its running call has not moved.
  std::string unavailable;   ///< The outage that it is waiting out.
  std::string last_error;
  metrics::Buckets latency;  ///< A spout's, from emit to ack.
};

struct Report {
  std::uint32_t node = 0;
  std::uint32_t launch = 0;
  NodeState state;
  std::vector<ExecutorReport> executors;
};

}  // namespace gale::control
