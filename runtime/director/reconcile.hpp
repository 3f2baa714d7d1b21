// The director's logic, as a pure function: from what is wanted and what is seen, to what must happen.
#pragma once

#include <string>
#include <vector>

#include "control/directive.hpp"
#include "control/observation.hpp"
#include "topology/layout.hpp"

namespace gale::director {

struct Decision {
  control::Directive directive;
  std::vector<std::string> events;  ///< For the log.
};

/// Once a decision is in force, the same inputs lead to no further change.
Decision reconcile(const topology::Layout& layout, const control::Desire& desire,
                   const control::Observation& observation, control::Directive directive);

}  // namespace gale::director
