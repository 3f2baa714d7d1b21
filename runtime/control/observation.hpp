// What the director goes by: what the user wants, and what supervisors see.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "control/assignment.hpp"
#include "control/report.hpp"

namespace gale::control {

struct Desire {
  bool stop = false;
  std::string replay;  ///< See Directive.
  bool paused = false;
  bool lingers = false;  ///< The end of the input does not end the processes.
  bool on_trial = false;
};

struct Death {
  std::uint32_t number = 0;  ///< From 1, and higher than those of its node before.
  std::uint32_t node = 0;
  std::string how;            ///< "was killed by SIGSEGV"
  bool from_outside = false;  ///< By SIGKILL, which says nothing about the topology.
  Duration lived{0};
  CrashNote note;  ///< Its `task` is 0 if there was none.
};

struct Observation {
  std::uint32_t restarts = 0;  ///< The directive's count that these processes were started under.
  std::vector<NodeState> nodes;
  std::vector<Death> deaths;  ///< Those that the directive has not seen.
  std::string out_of_room;    ///< How state has outgrown its memory, if it has.
  bool cannot_drain = false;  ///< It has grown so much further that it must stop at once.
  bool closed = false;        ///< The directive is to exit, and every process has.
};

}  // namespace gale::control
