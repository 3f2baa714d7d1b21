#include "topology/time_gauges.hpp"

#include <algorithm>

namespace gale::topology {
namespace {

void add_gauges(const Plan& plan, const std::string& field, TimeGauge gauge, std::vector<TimeGauge>& all) {
  const Edge& edge = plan.edges[gauge.edge];
  const Names& fields = stream_of(plan, edge).fields;
  gauge.position = static_cast<std::uint32_t>(std::ranges::find(fields, field) - fields.begin());
  if (gauge.position == fields.size() || std::ranges::count(all, gauge) > 0) return;
  all.push_back(gauge);
  const ComponentPlan& sender = plan.components[edge.from];
  if (sender.time.is_kept || std::ranges::count(sender.passes, field) == 0) return;
  for (gauge.edge = 0; gauge.edge < plan.edges.size(); ++gauge.edge) {
    if (plan.edges[gauge.edge].to == edge.from) add_gauges(plan, field, gauge, all);
  }
}

}  // namespace

std::vector<TimeGauge> time_gauges(const Plan& plan) {
  std::vector<TimeGauge> all;
  std::vector<std::size_t> inputs(plan.components.size());
  for (std::uint32_t edge = 0; edge < plan.edges.size(); ++edge) {
    const std::uint32_t bolt = plan.edges[edge].to;
    const TimePlan& time = plan.components[bolt].time;
    if (time.fields.empty()) continue;
    const std::string& field = time.field_of(inputs[bolt]++);
    const auto scale =
        static_cast<std::uint32_t>(std::ranges::find(time.fields, field) - time.fields.begin());
    add_gauges(plan, field, {.edge = edge, .bolt = bolt, .scale = scale}, all);
  }
  return all;
}

}  // namespace gale::topology
