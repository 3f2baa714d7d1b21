// What `run` and `validate` share: their flags, and the step from those to a checked plan.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/invocation.hpp"
#include "cli/saved_run.hpp"
#include "os/files.hpp"
#include "topology/plan.hpp"

namespace gale::cli {

/// --set, --filter, -c, --plugins, --data-dir, --fresh, --drop-state and --summary.
std::vector<Flag> topology_flags();

/// The NAME=VALUE pairs of --set or --config.
std::vector<std::pair<std::string, std::string>> assignments(const Arguments& arguments,
                                                             const std::string& flag);

Flag plugins_flag();
Flag data_directory_flag();
/// The absolute path that --data-dir names, or its default. It may not exist.
os::Path data_directory(const Arguments& arguments);

struct LoadedTopology {
  Invocation invocation;
  director::Intent intent;
  topology::Plan plan;
  std::vector<std::string> notes;  ///< Lines for standard error.
  os::Path data_directory;
  std::optional<os::Path> summary;
};

/// Reads the file that the first operand names. See Invocation::load.
LoadedTopology load_topology(const Arguments& arguments);

}  // namespace gale::cli
