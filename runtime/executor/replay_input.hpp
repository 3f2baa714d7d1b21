// Turns a dead letter back into a bolt's input.
#pragma once

#include <optional>

#include "executor/kept_input.hpp"
#include "topology/layout.hpp"

namespace gale::executor {

/// Nothing if the record is a spout's, or the topology no longer has its subscription with those fields.
/// It goes to the task that its key belongs to now.
std::optional<KeptInput> input_of(const topology::Layout& layout, const Data& record);

}  // namespace gale::executor
