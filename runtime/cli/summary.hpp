// A run's figures as a whole, for its last line and for --summary.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "control/report.hpp"
#include "topology/plan.hpp"

namespace gale::cli {

struct Totals {
  std::uint64_t acked = 0;  ///< At the spouts.
  std::uint64_t failures = 0;
  std::uint64_t dead_letters = 0;
};

Totals totals_of(const topology::Plan& plan, const std::vector<control::Counts>& components);

std::string summary_json(const topology::Plan& plan, const std::vector<control::Counts>& components);

}  // namespace gale::cli
