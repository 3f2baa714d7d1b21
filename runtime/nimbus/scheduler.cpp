#include "nimbus/scheduler.hpp"

#include <algorithm>

#include "cluster/keys.hpp"
#include "director/director.hpp"

namespace gale::nimbus {
namespace {

using cluster::Deployment;
using cluster::Slot;

std::string path_of(const std::string& name) { return cluster::deployments_path + '/' + name; }

std::set<std::string> packages_of(const Deployment& deployment) {
  return {deployment.version.package, deployment.previous.package, deployment.change.next.package,
          deployment.trial.from.package};
}

}  // namespace

Scheduler::Scheduler(coordination::Store& store, Depot& depot, const Logbook& logbook,
                     const std::string& master_key)
    : store_(store),
      depot_(depot),
      logbook_(logbook),
      signing_key_(cluster::signing_key_of(master_key)),
      deployments_(store, cluster::verifier(cluster::public_key_of(signing_key_))) {}

Time Scheduler::step(Time now) {
  stopwatches_.begin_round(now);
  read_pool();
  Names names;
  bool may_grow = true;
  std::vector<const Deployment*> all = deployments();
  std::ranges::stable_sort(all, {}, &Deployment::submitted);
  for (const Deployment* deployment : all) {
    names.push_back(deployment->name);
    may_grow &= deployment->change.kind != cluster::Change::Kind::growth;
  }
  for (const std::string& name : names) {
    const Deployment* const deployment = deployments_.get(path_of(name));
    if (deployment == nullptr) continue;
    try {
      const Sight sight = look_at(*deployment, may_grow);
      const Move move = next_move(*deployment, sight);
      may_grow &= move != Move::begin_growth;
      if (move != Move::none) make(move, *deployment, sight);
      troubles_.erase(name);
    } catch (
        const std::exception& error) {  // One topology's trouble, as with its storage, holds up no other.
      if (std::exchange(troubles_[name], error.what()) != error.what())
        logbook_.note(name, GALE_WARNING, fmt::format("Nimbus will try again: {}", error.what()));
      read_pool();
    }
  }
  assign();
  supervisors_.tidy();
  deployments_.tidy();
  news_.tidy();
  assigned_.tidy();
  return !troubles_.empty() ? now + 500ms : stopwatches_.is_any_running() ? now + 100ms : never;
}

void Scheduler::read_pool() {
  pool_ = {};
  for (const cluster::Member* supervisor : supervisors()) pool_.offer(*supervisor);
  for (const Deployment* deployment : deployments()) pool_.occupy(deployment->slots);
}

bool Scheduler::is_lost(const Slot& slot) {
  return !pool_.is_offered(slot) &&
         stopwatches_.read(fmt::format("absent/{}/{}", slot.supervisor, slot.port)) >= grace;
}

Sight Scheduler::look_at(const Deployment& deployment, bool may_grow) {
  Sight sight{.news = news_of(deployment), .free_slots = pool_.free(), .may_grow = may_grow};
  for (const Slot& slot : deployment.slots) sight.has_lost_slots |= is_lost(slot);
  const auto since = [&](bool is_so, const char* what, std::uint64_t which) {
    return is_so ? stopwatches_.read(fmt::format("{}/{}/{}", what, deployment.id, which)) : Duration(0);
  };
  const std::uint32_t generation = deployment.start.generation;
  const bool is_tried = deployment.is_on_trial() && !deployment.slots.empty();
  sight.changing = since(deployment.is_changing(), "change", deployment.change.since);
  sight.on_trial = since(is_tried, "trial", generation);
  sight.running_on_trial =
      since(is_tried && sight.news != nullptr && sight.news->has_run, "running", generation);
  sight.failed = since(sight.news != nullptr && !sight.news->failure.empty(), "failed", generation);
  sight.short_of_slots = since(
      deployment.error.empty() && pool_.free() > 0 && deployment.slots.size() < deployment.version.workers,
      "short", pool_.free());
  return sight;
}

const Deployment* Scheduler::find(const std::string& name) {
  return std::ranges::binary_search(store_.list(cluster::deployments_path), name)
             ? deployments_.get(path_of(name))
             : nullptr;
}

const control::Directive* Scheduler::news_of(const Deployment& deployment) {
  const control::Directive* const news = news_.get(coordination::news_path(deployment.name));
  return news != nullptr && news->generation == deployment.start.generation ? news : nullptr;
}

LastDirective Scheduler::last_directive(const std::string& name) const {
  return director::Director(store_, name).current();
}

control::Directive Scheduler::fence(const Deployment& deployment) {
  director::Director director(store_, deployment.name);
  director.catch_up(deployment.start);
  director.end(deployment.start.generation);
  director.announce();
  return *director.current();
}

void Scheduler::save(Deployment deployment) {
  const std::string path = path_of(deployment.name);
  const Deployment* const stored = deployments_.get(path);
  const Deployment before = stored != nullptr ? *stored : Deployment{};
  if (deployment == before) return;
  const bool is_current = deployment.serial++ == before.serial;
  if (!is_current || !store_.compare_and_set(path, deployments_.version_of(path),
                                             sign(deployment, signing_key_), coordination::Lifetime::durable))
    throw Unreachable("'{}' was changed meanwhile", deployment.name);
  release_packages(before, deployment);
}

void Scheduler::release_packages(const Deployment& before, const Deployment& after) {
  const std::set<std::string> kept = packages_of(after);
  for (const std::string& package : packages_of(before)) {
    if (!package.empty() && package != expected_ && !kept.contains(package)) depot_.release(package);
  }
}

void Scheduler::expect(std::string package) {
  const std::string last = std::exchange(expected_, std::move(package));
  const auto has_it = [&](const Deployment* deployment) { return packages_of(*deployment).contains(last); };
  if (!last.empty() && std::ranges::none_of(deployments(), has_it)) depot_.release(last);
}

void Scheduler::assign() {
  std::map<std::string, Names> wanted;
  for (const Deployment* deployment : deployments()) {
    for (const Slot& slot : deployment->slots) {
      Names& names = wanted[slot.supervisor];
      if (names.empty() || names.back() != deployment->name) names.push_back(deployment->name);
    }
  }
  const std::string folder = cluster::assignments_path + '/';
  for (const std::string& supervisor : store_.list(cluster::assignments_path)) {
    if (!wanted.contains(supervisor)) store_.remove(folder + supervisor);
  }
  for (const auto& [supervisor, names] : wanted) {
    const cluster::Assigned* const known = assigned_.get(folder + supervisor);
    if (known == nullptr || known->topologies != names)
      store_.set(folder + supervisor, control::encode(cluster::Assigned{names}),
                 coordination::Lifetime::durable);
  }
}

}  // namespace gale::nimbus
