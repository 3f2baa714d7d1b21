// How far an executor has come, or all of a worker's.
#pragma once

#include <algorithm>

#include "control/report.hpp"

namespace gale::executor {

struct Status {
  bool started = false;     ///< Each task is created, or is waiting out an outage to be.
  std::uint32_t ended = 0;  ///< The incarnation in which it had nothing more to do.
  bool complete = false;    ///< That was at the end of the input.
  bool closed = false;      ///< Its tasks are destroyed.
  std::string fatal;
  control::Rollback rollback;

  /// What holds for a whole worker: of every executor, or for a failure of any. Start from `of_none`.
  void include(const Status& other) {
    started &= other.started;
    ended = std::min(ended, other.ended);
    complete &= other.complete;
    closed &= other.closed;
    if (fatal.empty()) fatal = other.fatal;
    if (rollback.task == 0) rollback = other.rollback;
  }
  static Status of_none() { return {.started = true, .ended = ~0U, .complete = true, .closed = true}; }

  void tell(control::NodeState& state) const {
    state.ended = ended;
    state.complete = ended != 0 && complete;
    if (state.fatal.empty()) state.fatal = fatal;
    state.rollback = rollback;
  }
};

}  // namespace gale::executor
