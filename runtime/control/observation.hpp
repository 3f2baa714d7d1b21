// The other two records that Nimbus reads: what the user wants, and what a supervisor sees.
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
};

struct Death {
  std::uint32_t number = 0;  ///< From 1.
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
};

}  // namespace gale::control
