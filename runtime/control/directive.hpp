// The director's word to a topology's processes. It is a state rather than a command, so that only the
// latest matters and one that is missed or repeated does no harm.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "control/assignment.hpp"
#include "control/checkpoint.hpp"

namespace gale::control {

enum class Phase : std::uint8_t {
  connect,  ///< Forget earlier incarnations and open new links. Nobody sends tuples yet.
  run,      ///< Every process is connected.
  exit,
};

/// A tuple that has crashed or hung its worker, or caused a rollback, known by its content. Tuple 0 stands
/// for one that a crash at the end of a batch left unknown, and has the bolt execute its rows one by one.
struct Suspect {
  std::uint32_t component = 0;
  std::uint64_t tuple = 0;
  std::uint32_t attempts = 0;
  std::string cause;
  bool hopeless = false;  ///< It is to be a dead letter.

  bool operator==(const Suspect&) const = default;
};

struct Directive {
  std::uint64_t serial = 0;      ///< Raised with each change.
  std::uint32_t generation = 0;  ///< See Start.
  /// Raised on every death or broken link. Frames of any other incarnation are dropped.
  std::uint32_t incarnation = 0;
  std::string cause;  ///< Why it was raised.
  Phase phase = Phase::connect;
  bool stop = false;             ///< Spouts read nothing new, and the topology drains.
  bool paused = false;           ///< Spouts read nothing new for now.
  std::vector<Endpoints> nodes;  ///< That of a process known to be gone is empty.
  std::vector<Suspect> suspects;
  /// The incarnation in which the input was over with no stop asked for. The coordinator waits for this
  /// before it finishes, since Ctrl-C also ends the writer of a pipe, and that may be noticed first.
  std::uint32_t may_finish = 0;
  /// Raised to have every process replaced.
  std::uint32_t restarts = 0;
  /// By node, the number of its last death that has been dealt with.
  std::vector<std::uint32_t> mourned;

  std::string run;        ///< The run's id, which lasts through its resumes.
  Checkpoint checkpoint;  ///< The last that committed, which new processes start from.
  std::string replay;     ///< The request for the dead letters that are to be replayed, if there is one.
  bool replays_only = false;
  bool on_trial = false;  ///< A new version that has yet to commit. It does so even if it is idle.

  // The director's own memory:
  bool resumable = false;
  bool has_run = false;
  std::uint32_t deaths_seen = 0;
  std::uint32_t strikes = 0;  ///< Crashes since the last sign of health, weighted.
  std::string failure;        ///< Why the topology was given up, if it was.
  std::string halt;           ///< Why it is being stopped unasked, if it is.
  bool lingers = false;       ///< Its input is over, and its processes stay.
  std::string replayed;       ///< The last request that lingering processes were replaced for.
  bool closed = false;        ///< Every process has obeyed the word to exit.

  /// Then no spout is polled, and the run only replays and publishes.
  [[nodiscard]] bool spouts_rest() const { return replays_only || checkpoint.finished; }
  [[nodiscard]] std::uint32_t last_death_of(std::uint32_t node) const {
    return node < mourned.size() ? mourned[node] : 0;
  }

  bool operator==(const Directive&) const = default;
};

/// Where a set of processes begins.
struct Start {
  std::uint32_t generation = 0;  ///< On a cluster, raised whenever the plan or the number of workers changes.
  std::string run;
  Checkpoint checkpoint;
  std::string replay;
  bool replays_only = false;
  bool resumable = false;
  bool on_trial = false;

  /// Where the processes of `last` left off.
  static Start after(const Directive& last) {
    return {.run = last.run,
            .checkpoint = last.checkpoint,
            .replays_only = last.replays_only,
            .resumable = last.resumable,
            .on_trial = last.on_trial};
  }

  bool operator==(const Start&) const = default;
};

}  // namespace gale::control
