#include "cli/summary.hpp"

#include <algorithm>
#include <gale/kit/json.hpp>

namespace gale::cli {

Totals totals_of(const topology::Plan& plan, const std::vector<control::Counts>& components) {
  control::Counts spouts;
  control::Counts bolts;
  for (std::size_t i = 0; i < components.size(); ++i)
    (plan.components[i].spout ? spouts : bolts) += components[i];
  // Most failures are counted at both ends; one of an untracked tuple or a lost worker at only one.
  return {spouts.acked, std::max(spouts.failed, bolts.failed), spouts.dead_lettered + bolts.dead_lettered};
}

std::string summary_json(const topology::Plan& plan, const std::vector<control::Counts>& components) {
  Data::Pairs figures;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const control::Counts& counts = components[i];
    figures.emplace_back(plan.components[i].id, Data::map({{"emitted", counts.emitted},
                                                           {"executed", counts.executed},
                                                           {"acked", counts.acked},
                                                           {"failed", counts.failed},
                                                           {"dead_lettered", counts.dead_lettered}}));
  }
  return kit::to_json(Data::map(
             {{"guarantee", name_of(plan.guarantee)}, {"components", Data::map(std::move(figures))}})) +
         '\n';
}

}  // namespace gale::cli
