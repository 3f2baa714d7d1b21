// What `run` and `validate` share: their flags, and the step from those to a checked plan.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "os/files.hpp"
#include "topology/plan.hpp"

namespace gale::cli {

/// --set, -c, --plugins, --data-dir and --summary.
std::vector<Flag> topology_flags();

Flag plugins_flag();
Flag data_directory_flag();
/// The absolute path that --data-dir names, or its default. It may not exist.
os::Path data_directory(const Arguments& arguments);

struct LoadedTopology {
  topology::Plan plan;
  std::vector<std::string> notes;  ///< Lines for standard error.
  os::Path data_directory;
  std::optional<os::Path> summary;
};

/// Reads the file that the first operand names. Throws one UsageError with every fault, a line each.
/// The worker that inspects plugins has ended when this returns. For the lines that tell the plan's
/// guarantee, see topology/guarantee.hpp.
LoadedTopology load_topology(const Arguments& arguments);

}  // namespace gale::cli
