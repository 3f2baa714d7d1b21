// What a plan promises from end to end, and why.
#pragma once

#include <string>
#include <vector>

#include "topology/plan.hpp"

namespace gale::topology {

/// A component that keeps the plan's guarantee from holding from end to end.
struct Weakness {
  std::uint32_t component = 0;
  std::string cause;   ///< "cannot rewind (standard input can be read only once)"
  std::string effect;  ///< "the run stops if its worker dies"
};

std::vector<Weakness> weaknesses(const Plan& plan);

/// A line for the guarantee, and one for each thing that weakens it.
std::vector<std::string> guarantee_lines(const Plan& plan);

}  // namespace gale::topology
