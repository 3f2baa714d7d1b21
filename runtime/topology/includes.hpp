// Flux's `includes`: other files, whose name, config, components and streams are merged into a topology's.
#pragma once

#include <functional>

#include "topology/node.hpp"
#include "topology/substitution.hpp"

namespace gale::topology {

/// Returns the text of the file that an include names. What it throws is reported on that line.
using ReadInclude = std::function<std::string(const std::string& file, bool is_resource)>;

/// Throws TopologyError if one of them cannot be read, since all else would be guesswork.
Node with_includes(const Node& root, const ReadInclude& read, Substitution& substitution,
                   Diagnostics& diagnostics);

}  // namespace gale::topology
