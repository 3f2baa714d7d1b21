#include "supervisor/liaison.hpp"

namespace gale::supervisor {
namespace {

/// Processes that are yet to be replaced count as not there.
void include(control::Observation& all, const control::Observation& some,
             const std::vector<std::uint32_t>& nodes) {
  all.closed &= some.closed;
  all.deaths.insert(all.deaths.end(), some.deaths.begin(), some.deaths.end());
  if (all.out_of_room.empty()) all.out_of_room = some.out_of_room;
  all.cannot_drain |= some.cannot_drain;
  if (some.restarts != all.restarts || some.nodes.size() != nodes.size()) return;
  for (std::size_t i = 0; i < nodes.size(); ++i) all.nodes[nodes[i]] = some.nodes[i];
}

}  // namespace

std::vector<std::uint32_t> nodes_of(const topology::Layout& layout, std::uint32_t worker) {
  if (worker >= layout.plan().ackers) return {worker};
  return {worker, layout.node_of_acker(worker)};
}

Liaison::Liaison(coordination::Store& store, const cluster::Deployment& deployment, std::uint32_t worker,
                 const topology::Layout& layout)
    : store_(store),
      worker_(worker),
      observation_path_(cluster::observations_path(deployment.name) + '/' +
                        observation_name(deployment, worker)),
      layout_(layout),
      director_(store, deployment.name) {}

Liaison::~Liaison() {
  try {
    if (worker_ != 0) store_.remove(observation_path_);
  } catch (const Error&) {  // Nobody reads it any more, and it goes with the session.
  }
}

const control::Directive* Liaison::directive(const cluster::Deployment& deployment) {
  if (worker_ == 0) director_.catch_up(deployment.start);
  const auto own = [](const std::optional<control::Directive>& current) {
    return current ? &*current : nullptr;
  };
  const control::Directive* latest =
      worker_ == 0 ? own(director_.current()) : news_.get(coordination::news_path(deployment.name));
  return latest != nullptr && latest->generation == deployment.start.generation ? latest : nullptr;
}

Names Liaison::tell(const cluster::Deployment& deployment, const control::Observation& seen) {
  if (worker_ != 0) {
    store_.set(observation_path_, control::encode(seen), coordination::Lifetime::ephemeral);
    return {};
  }
  const control::Desire desire{.stop = deployment.is_changing(),
                               .replay = deployment.replay,
                               .paused = !deployment.active,
                               .lingers = true,
                               .on_trial = deployment.is_on_trial()};
  Names events = director_.direct(deployment.start.generation, layout_, desire, gather(deployment, seen));
  director_.announce();
  return events;
}

control::Observation Liaison::gather(const cluster::Deployment& deployment, const control::Observation& own) {
  control::Observation all{
      .restarts = own.restarts, .nodes = std::vector<control::NodeState>(layout_.nodes()), .closed = true};
  include(all, own, nodes_of(layout_, 0));
  if (deployment.slots.size() == 1) return all;
  const std::string folder = cluster::observations_path(deployment.name);
  const Names present = store_.list(folder);
  for (std::uint32_t worker = 1; worker < deployment.slots.size(); ++worker) {
    const std::string name = observation_name(deployment, worker);
    const control::Observation* seen = std::ranges::binary_search(present, name)
                                           ? observations_.get(fmt::format("{}/{}", folder, name))
                                           : nullptr;
    include(all, seen != nullptr ? *seen : control::Observation{}, nodes_of(layout_, worker));
  }
  observations_.tidy();
  return all;
}

}  // namespace gale::supervisor
