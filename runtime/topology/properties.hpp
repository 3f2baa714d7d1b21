// The files of --filter, in the format of java.util.Properties, but as UTF-8.
#pragma once

#include "topology/substitution.hpp"

namespace gale::topology {

/// Throws a TopologyError that names the file and the line.
Parameters parse_properties(const std::string& file, std::string_view bytes);

}  // namespace gale::topology
