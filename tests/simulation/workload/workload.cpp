#include "simulation/workload/workload.hpp"

#include <array>

#include "simulation/workload/actors.hpp"
#include "topology/layout.hpp"
#include "topology/plugins.hpp"

namespace gale::sim {
namespace {

using topology::GroupingType;

Role random_role(Random& random, Kind kind) {
  Role role{.kind = kind,
            .records = random.one_in(10) ? random.below(3) : random.between(10, 40),
            .partitions = random.between(1, 8),
            .gap = random.one_in(5) ? 0s : random.up_to(6ms),
            .handles_fail = random.one_in(2),
            .fan_out = random.one_in(4) ? 2U : 1U,
            .telling = static_cast<Telling>(random.below(3)),
            .ballast = random.one_in(8) ? 70'000U : 0U,
            .luck = random.one_in(2) ? random.between(10, 60) : 0,
            .poison = random.one_in(3) && kind != Kind::queue ? random.between(15, 60) : 0};
  if (random.one_in(3)) role.holding = static_cast<Holding>(random.between(1, 4));
  // Each failure of a held input may restart every process.
  if (role.holding != Holding::nothing) role.luck *= 3;
  return role;
}

std::uint32_t add_component(Workload& workload, const Role& role, Random& random) {
  const auto index = static_cast<std::uint32_t>(workload.roles.size());
  constexpr std::array kinds{"reader", "queue", "relay", "window", "tally", "sink"};
  const std::string id = std::to_string(index) + kinds.at(static_cast<std::size_t>(role.kind));
  const topology::ShapeSpec shape = topology::read_shape(shape_for(role.kind).to_data());
  workload.roles.push_back(role);
  workload.plan.components.push_back({.id = id,
                                      .spout = role.kind <= Kind::queue,
                                      .plugin = {.name = id},
                                      .tasks = random.between(1, 3),
                                      .streams = shape.streams,
                                      .max_pending = random.one_in(2) ? random.between(2, 12) : 1000,
                                      .key = shape.key,
                                      .states = shape.states,
                                      .commits = shape.commits});
  return index;
}

void subscribe(topology::Plan& plan, std::uint32_t from, std::uint32_t to, GroupingType grouping) {
  if (std::ranges::any_of(plan.edges, [&](const auto& edge) { return edge.from == from && edge.to == to; }))
    return;
  if (!plan.components[to].key.empty()) grouping = GroupingType::fields;
  plan.edges.push_back({from, 0, to, grouping});
  if (grouping == GroupingType::fields || grouping == GroupingType::partial_key) plan.edges.back().key = {1};
}

GroupingType random_grouping(Random& random) {
  using enum GroupingType;
  return random.pick(
      std::array{shuffle, shuffle, none, none, none, local_or_shuffle, fields, partial_key, all, global});
}

}  // namespace

Workload random_workload(Random& random, topology::Guarantee guarantee) {
  Workload workload{{.name = "test", .guarantee = guarantee, .timeout = 300ms, .max_attempts = 6}};
  topology::Plan& plan = workload.plan;
  plan.checkpoint_interval = 1ms + random.up_to(25ms);
  const auto add = [&](Kind kind, Kind if_not_exact) {
    return add_component(workload, random_role(random, workload.is_exact() ? kind : if_not_exact), random);
  };

  const std::uint32_t spouts = random.one_in(3) ? 2 : 1;
  for (std::uint32_t i = 0; i < spouts; ++i) add(random.one_in(4) ? Kind::queue : Kind::reader, Kind::reader);
  for (std::uint32_t bolts = random.between(1, 3); bolts > 0; --bolts) {
    const std::uint32_t bolt =
        add(random.pick(std::array{Kind::relay, Kind::window, Kind::tally}), Kind::relay);
    for (std::uint32_t inputs = random.between(1, 2); inputs > 0; --inputs) {
      const std::uint32_t from = random.below(bolt);
      subscribe(plan, from, bolt, random_grouping(random));
    }
  }
  const std::uint32_t sink = add(Kind::sink, Kind::sink);
  for (std::uint32_t from = 0; from < sink; ++from) {
    if (std::ranges::count(plan.edges, from, &topology::Edge::from) == 0 || random.one_in(4))
      subscribe(plan, from, sink, random_grouping(random));
  }
  for (std::uint32_t spout = 0; spout < spouts; ++spout) {
    if (workload.roles[spout].kind != Kind::queue) continue;
    const std::uint32_t receipts = add_component(workload, {.kind = Kind::sink}, random);
    workload.roles[spout].receipts = receipts;
    subscribe(plan, spout, receipts, GroupingType::shuffle);
  }
  rescale(plan, random);
  return workload;
}

void rescale(topology::Plan& plan, Random& random, std::uint32_t tasks) {
  std::uint32_t next_task = 1;
  for (std::uint32_t index = 0; index < plan.components.size(); ++index) {
    topology::ComponentPlan& component = plan.components[index];
    const auto gets_all = [&](const auto& edge) {
      return edge.to == index && edge.grouping == GroupingType::all;
    };
    if (std::ranges::none_of(plan.edges, gets_all) && (tasks > 0 || random.one_in(2)))
      component.tasks = tasks > 0 ? tasks : random.between(1, 5);
    component.executors = random.between(1, std::min(component.tasks, random.one_in(4) ? 3U : 2U));
    component.first_task = std::exchange(next_task, next_task + component.tasks);
  }
  plan.workers = random.between(1, std::min(topology::Layout(plan).threads(), 3U));
  plan.ackers = random.between(1, plan.workers);
}

}  // namespace gale::sim
