// A plan that comes from outside may not be one that the loader made.
#pragma once

#include "topology/plan.hpp"

namespace gale::cluster {

/// Throws a UsageError unless Nimbus and supervisors can lay it out and name files after it.
void check_plan(const topology::Plan& plan);

}  // namespace gale::cluster
