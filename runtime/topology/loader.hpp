// From the text of a topology file to a checked Plan. It does no I/O of its own. One thread.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "topology/includes.hpp"
#include "topology/node.hpp"
#include "topology/plan.hpp"
#include "topology/plugins.hpp"
#include "topology/substitution.hpp"

namespace gale::topology {

struct Source {
  std::string file;       ///< As messages name it.
  std::string directory;  ///< Its folder, absolute.
  std::string text;       ///< One byte past max_file_bytes is enough to have it refused.
  Parameters parameters;  ///< From --set.
  std::vector<std::pair<std::string, std::string>> overrides;  ///< From -c.
  Parameters properties;                                       ///< From --filter.
  ReadInclude read_include;
  Environment environment = [](const std::string&) { return std::nullopt; };
};

struct Loaded {
  Plan plan;
  std::vector<std::string> notes;  ///< FILE:LINE: note: text
};

/// Throws a TopologyError with every fault that it finds.
Loaded load(const Source& source, Plugins& plugins);

}  // namespace gale::topology
