// Small topologies of any shape: diamonds, cycles, every grouping, and executors that share tasks.
#pragma once

#include <array>
#include <set>
#include <tuple>

#include "simulation/simulator/plan_builder.hpp"
#include "simulation/simulator/random.hpp"

namespace gale::sim {

/// Every bolt can be reached from a spout.
inline topology::Plan random_plan(Random& random, bool tracked) {
  const std::uint32_t workers = random.between(1, 4);
  PlanBuilder builder(workers, tracked ? random.between(1, workers) : 0);
  const std::uint32_t spouts = random.between(1, 2);
  const std::uint32_t count = spouts + random.between(1, 5);
  std::vector<std::string> ids;
  // Bolts are fused only to senders with as many executors.
  const std::uint32_t usual_executors = random.between(1, 3);
  for (std::uint32_t i = 0; i < count; ++i) {
    // The letter keeps the order of the tasks apart from the flow.
    ids.push_back(static_cast<char>('a' + random.below(26)) + std::to_string(i));
    const std::uint32_t executors = random.one_in(2) ? usual_executors : random.between(1, 3);
    const std::uint32_t tasks = executors + random.below(3);
    i < spouts ? builder.spout(ids[i], executors, tasks) : builder.bolt(ids[i], executors, tasks);
  }

  std::set<std::tuple<std::uint32_t, std::uint32_t, std::string>> subscriptions;
  const auto subscribe = [&](std::uint32_t from, std::uint32_t to) {
    const auto grouping = random.pick(std::array{shuffle, none, none, none, local_or_shuffle, fields,
                                                 partial_key, all, all, global, direct, custom});
    const std::string stream = grouping == direct ? "for " + ids[to] : random.one_in(4) ? "side" : "default";
    if (subscriptions.emplace(from, to, stream).second) builder.edge(ids[from], ids[to], grouping, stream);
  };
  for (std::uint32_t to = spouts; to < count; ++to) subscribe(random.below(to), to);
  for (std::uint32_t more = random.below(6); more > 0; --more) {
    const std::uint32_t from = random.below(count);
    subscribe(from, random.between(spouts, count - 1));
  }
  return builder.build();
}

}  // namespace gale::sim
