#include "nimbus/orders.hpp"

#include "api/exchange.hpp"
#include "cluster/keys.hpp"
#include "cluster/package.hpp"
#include "topology/spelling.hpp"

namespace gale::nimbus {
namespace {

using cluster::Change;
using cluster::Deployment;

/// However short the wait, workers get this long to save.
constexpr Duration least_patience = 5s;

Duration patience_for(const Deployment& deployment, std::optional<Duration> wait) {
  return wait ? std::max(*wait, least_patience) : deployment.version.timeout + least_patience;
}

/// As in Storm, one that is being changed takes no order but to be killed.
Deployment settled(Scheduler& scheduler, const std::string& topology) {
  const Deployment& deployment = deployment_of(scheduler, topology);
  if (deployment.is_on_trial() ||
      (deployment.is_changing() && deployment.change.kind != Change::Kind::growth))
    throw api::Refusal(409, "'{}' is {}; wait until that is over", deployment.name, status_of(deployment));
  return deployment;
}

void refuse_taken_name(Scheduler& scheduler, const std::string& name) {
  const Deployment* const taken = scheduler.find(name);
  if (taken == nullptr) return;
  throw api::Refusal(409, "'{}' is on the cluster already, and {}", name,
                     taken->change.kind == Change::Kind::kill
                         ? "KILLED; its name is free when the wait is over, which 'gale kill -w 0' cuts short"
                         : "'gale upgrade' would replace it; or kill it, or use another name");
}

/// What the user may not expect of a restart, or empty.
std::string outlook_of_restart(Scheduler& scheduler, const Deployment& deployment) {
  const control::Directive* const news = scheduler.news_of(deployment);
  if (news != nullptr && (news->lingers || news->spouts_rest()))
    return "its input is over, so nothing is read; 'gale upgrade --fresh' would start over";
  return deployment.start.resumable ? "" : "it takes no checkpoints, so its spouts and bolts start over";
}

std::string shown(const std::string& text) { return topology::presentable(topology::quote(text)); }

}  // namespace

const Deployment& deployment_of(Scheduler& scheduler, const std::string& topology) {
  if (const Deployment* const named = scheduler.find(topology)) return *named;
  Names known;
  for (const Deployment* deployment : scheduler.deployments()) {
    if (deployment->id == topology) return *deployment;
    known.push_back(deployment->name);
  }
  throw api::Refusal(404, "the cluster has no topology {}{}", shown(topology),
                     topology::suggestion(topology, known, "those that it has"));
}

std::string name_of_any_run(Scheduler& scheduler, const std::string& topology) {
  return std::ranges::binary_search(scheduler.names_that_have_run(), topology)
             ? topology
             : deployment_of(scheduler, topology).name;
}

// A package is stored while the scheduler goes on, so the order is checked before and after.
Orders::Accepted Orders::receive(std::string_view package, const Admit& admit, const Take& take) {
  const topology::Plan plan = cluster::plan_in(package);
  const cluster::Version version =
      completed({.package = cluster::sha256(package), .workers = plan.workers}, plan);
  const std::scoped_lock one_at_a_time(receiving_);
  admit(*nimbus_.lead(), plan);
  nimbus_.lead()->expect(version.package);
  nimbus_.depot().keep(version.package, package, plan);
  const auto scheduler = nimbus_.lead();
  admit(*scheduler, plan);
  Accepted accepted = take(*scheduler, plan, version);
  scheduler->expect("");
  return accepted;
}

Orders::Accepted Orders::submit(std::string_view package, const director::Intent& intent, bool is_active) {
  Depot& depot = nimbus_.depot();
  const auto admit = [&](Scheduler& scheduler, const topology::Plan& plan) {
    refuse_taken_name(scheduler, plan.name);
    depot.check(plan, scheduler.last_directive(plan.name), intent);
  };
  return receive(
      package, admit, [&](Scheduler& scheduler, const topology::Plan& plan, const cluster::Version& version) {
        const LastDirective last = scheduler.last_directive(plan.name);
        Deployment deployment{.name = plan.name,
                              .submitted = nimbus_.clock().wall_time(),
                              .active = is_active,
                              .version = version};
        std::string outlook;
        deployment.start = depot.begin(plan, last, intent, outlook);
        deployment.start.generation = last ? last->generation : 0;
        deployment.id =
            fmt::format("{}-{}-{}", plan.name, deployment.start.generation + 1, deployment.submitted / 1000);
        nimbus_.logbook().note(
            plan.name, GALE_INFO,
            fmt::format("submitted as {}{}{}", deployment.id, outlook.empty() ? "" : ", ", outlook));
        scheduler.launch(deployment);
        depot.settle(plan, last, deployment.start, intent);
        return Accepted{deployment.id, version.package, outlook};
      });
}

// The last word is after the workers have stopped. Until then checkpoints come and go, and are never
// known to be published.
void Orders::check_upgrade(Scheduler& scheduler, const std::string& topology, const topology::Plan& plan,
                           director::Intent intent) {
  const std::string name = settled(scheduler, topology).name;
  if (name != plan.name) throw UsageError("the package is of '{}', and not of '{}'", plan.name, name);
  intent.goes_on = true;
  LastDirective last = scheduler.last_directive(name);
  if (!last) return;
  last->checkpoint.published = true;
  try {
    nimbus_.depot().check(plan, last, intent);
  } catch (const UsageError&) {
    if (scheduler.last_directive(name).value_or(*last).serial == last->serial) throw;
  }
}

Orders::Accepted Orders::order_upgrade(Scheduler& scheduler, const topology::Plan& plan,
                                       const cluster::Version& next, const Upgrading& upgrading) {
  Deployment deployment = deployment_of(scheduler, plan.name);
  deployment.change = {.kind = Change::Kind::upgrade,
                       .since = deployment.serial,
                       .patience = patience_for(deployment, std::nullopt),
                       .next = next,
                       .intent = {upgrading.intent.fresh, upgrading.intent.dropped, true},
                       .trial = std::max<Duration>(
                           upgrading.trial.value_or(plan.timeout + 2 * plan.checkpoint_interval + 5s), 1s)};
  deployment.notice.clear();
  scheduler.save(deployment);
  nimbus_.logbook().note(plan.name, GALE_INFO, fmt::format("changing to the package {:.12}", next.package));
  return {deployment.id, next.package,
          upgrading.intent.fresh ? "" : outlook_of_restart(scheduler, deployment)};
}

Orders::Accepted Orders::upgrade(const std::string& topology, std::string_view package,
                                 const Upgrading& upgrading) {
  return receive(
      package,
      [&](Scheduler& scheduler, const topology::Plan& plan) {
        check_upgrade(scheduler, topology, plan, upgrading.intent);
      },
      [&](Scheduler& scheduler, const topology::Plan& plan, const cluster::Version& version) {
        return order_upgrade(scheduler, plan, version, upgrading);
      });
}

Orders::Accepted Orders::roll_back(const std::string& topology, const Upgrading& upgrading) {
  const auto scheduler = nimbus_.lead();
  const Deployment deployment = settled(*scheduler, topology);
  if (deployment.previous.package.empty())
    throw api::Refusal(409, "'{}' has no previous version, as it was not upgraded since its submit",
                       deployment.name);
  const topology::Plan plan = nimbus_.depot().plan_of(deployment.previous.package);
  check_upgrade(*scheduler, topology, plan, upgrading.intent);
  return order_upgrade(*scheduler, plan, deployment.previous, upgrading);
}

Orders::Accepted Orders::set_active(const std::string& topology, bool is_active) {
  const auto scheduler = nimbus_.lead();
  Deployment deployment = settled(*scheduler, topology);
  deployment.active = is_active;
  nimbus_.logbook().note(deployment.name, GALE_INFO, is_active ? "activated" : "deactivated");
  if (is_active && !std::exchange(deployment.error, "").empty())
    scheduler->launch(deployment);
  else
    scheduler->save(deployment);
  return {deployment.id};
}

Orders::Accepted Orders::rebalance(const std::string& topology, const Rebalancing& rebalancing) {
  const auto scheduler = nimbus_.lead();
  Deployment deployment = settled(*scheduler, topology);
  const topology::Plan plan = nimbus_.depot().plan_of(deployment.version.package);
  cluster::Version next = deployment.version;
  next.workers = rebalancing.workers.value_or(next.workers);
  if (next.workers < 1 || next.workers > topology::max_workers)
    throw UsageError("a topology has from 1 to {} workers", topology::max_workers);
  Names known;
  for (const topology::ComponentPlan& component : plan.components) known.push_back(component.id);
  for (const auto& [id, executors] : rebalancing.executors) {
    if (std::ranges::find(known, id) == known.end())
      throw UsageError("'{}' has no component {}{}", plan.name, shown(id),
                       topology::suggestion(id, known, "its components are"));
    if (executors < 1) throw UsageError("'{}' needs at least 1 executor", id);
    next.rebalanced[id] = executors;
  }
  deployment.change = {.kind = Change::Kind::rebalance,
                       .since = deployment.serial,
                       .wait = rebalancing.wait.value_or(Duration(0)),
                       .patience = patience_for(deployment, rebalancing.wait),
                       .next = completed(next, plan)};
  scheduler->save(deployment);
  nimbus_.logbook().note(deployment.name, GALE_INFO, "rebalancing");
  return {.id = deployment.id, .outlook = outlook_of_restart(*scheduler, deployment)};
}

Orders::Accepted Orders::kill(const std::string& topology, std::optional<Duration> wait) {
  const auto scheduler = nimbus_.lead();
  Deployment deployment = deployment_of(*scheduler, topology);
  const Duration waited = wait.value_or(deployment.version.timeout);
  deployment.change = {.kind = Change::Kind::kill,
                       .since = deployment.serial,
                       .wait = waited,
                       .patience = patience_for(deployment, waited)};
  scheduler->save(deployment);
  nimbus_.logbook().note(deployment.name, GALE_INFO, fmt::format("killed, with a wait of {}s", waited / 1s));
  return {deployment.id};
}

}  // namespace gale::nimbus
