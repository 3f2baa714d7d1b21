// Control records as JSON. Each carries a format version.
#pragma once

#include <string>
#include <string_view>

#include "control/assignment.hpp"
#include "control/directive.hpp"
#include "control/observation.hpp"
#include "control/report.hpp"

namespace gale::control {

/// Record is a topology::Plan, or an Assignment, Directive, Report or Observation, or one of a cluster's.
template <class Record>
std::string encode(const Record& record);

/// Throws on text that is not such a record, or is one of a newer format.
template <class Record>
Record decode(std::string_view text);

}  // namespace gale::control
