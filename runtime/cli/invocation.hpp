// All that a plan is made from. The last run's is stored, so that dead letters can be replayed later
// with the same topology, and with its plugins as they are by then.
#pragma once

#include <map>

#include "plugin/search_path.hpp"
#include "topology/loader.hpp"

namespace gale::cli {

struct Invocation {
  topology::Source source;
  /// The variables that the source has looked up. This process's own come first.
  std::map<std::string, std::string> environment;
  /// The texts of the files that it has included, by their paths as it gives them.
  std::map<std::string, std::string> includes;
  plugin::Tiers plugin_folders;
  os::Path working_directory;

  /// Throws one UsageError with every fault, a line each. The worker that inspects plugins has ended
  /// when this returns.
  topology::Loaded load();
};

struct StoredTopology {
  Invocation invocation;
  topology::Plan plan;  ///< As it was run.

  void write(const os::Path& file) const;
  static StoredTopology read(const os::Path& file);
};

}  // namespace gale::cli
