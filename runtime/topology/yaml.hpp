// From the bytes of a topology file to its tree.
#pragma once

#include <string_view>

#include "topology/node.hpp"
#include "topology/substitution.hpp"

namespace gale::topology {

/// With "\n" for each line end. Throws TopologyError unless it is UTF-8 text within the limit.
std::string checked_text(std::string_view bytes, Diagnostics& diagnostics);

/// Of the last file that `diagnostics` has been told of. Throws TopologyError if the text is no YAML or is
/// past a limit. Other faults are only reported.
Node parse_yaml(std::string_view bytes, Substitution& substitution, Diagnostics& diagnostics);

}  // namespace gale::topology
