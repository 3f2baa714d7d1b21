// The Java classes of Storm's Flux files. Its two multilang wrappers are the `shell` plugin.
#pragma once

#include "topology/node.hpp"

namespace gale::topology {

/// The topology with `plugin` and `options` in place of those. Every other class is reported.
Node without_java(const Node& root, Diagnostics& diagnostics);

}  // namespace gale::topology
