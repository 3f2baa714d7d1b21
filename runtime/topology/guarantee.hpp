// What a plan promises from end to end, in words.
#pragma once

#include <string>
#include <vector>

#include "topology/plan.hpp"

namespace gale::topology {

/// One line for the guarantee, and a second if some spout weakens it.
std::vector<std::string> guarantee_lines(const Plan& plan);

}  // namespace gale::topology
