// How the scheduler makes each move of a topology's course. Each ends in one write of the deployment, and
// may be made again if it does not get that far.
#include <absl/strings/str_join.h>

#include "base/counted.hpp"
#include "nimbus/scheduler.hpp"

namespace gale::nimbus {
namespace {

using cluster::Change;
using cluster::Deployment;
using cluster::Slot;

std::string place_of(const Slot& slot) { return fmt::format("{}:{}", slot.host, slot.port); }

std::string placement_of(const Deployment& deployment) {
  if (deployment.slots.empty()) return "waiting for a free slot";
  const auto add = [](std::string* text, const Slot& slot) { *text += place_of(slot); };
  const std::size_t workers = deployment.slots.size();
  return fmt::format("{}{} on {}", workers < deployment.version.workers ? fmt::format("{} of ", workers) : "",
                     counted(deployment.version.workers, "worker"),
                     absl::StrJoin(deployment.slots, ", ", add));
}

}  // namespace

void Scheduler::make(Move move, Deployment deployment, const Sight& sight) {
  const std::string name = deployment.name;
  if (move == Move::pass_trial) {
    deployment.previous = std::exchange(deployment.trial, {}).from;
    save(std::move(deployment));
    logbook_.note(name, GALE_INFO, "the new version has proved itself");
  } else if (move == Move::revert) {
    revert(std::move(deployment), sight);
  } else if (move == Move::conclude_change) {
    conclude_change(std::move(deployment));
  } else if (move == Move::replace_slots) {
    replace_slots(std::move(deployment));
  } else if (move == Move::begin_growth) {
    deployment.change = {.kind = Change::Kind::growth,
                         .since = deployment.serial,
                         .patience = deployment.version.timeout + 5s};
    save(std::move(deployment));
  } else {
    const control::Directive last = fence(deployment);
    if (move == Move::suspend) {
      deployment.error = last.failure;
      logbook_.note(name, GALE_ERROR,
                    "it has failed, and is inactive until it is activated or upgraded: " + last.failure);
    }
    turn_over(std::move(deployment), control::Start::after(last));
  }
}

void Scheduler::conclude_change(Deployment deployment) {
  const control::Directive last = fence(deployment);
  const Change change = deployment.change;
  if (change.kind == Change::Kind::kill) {
    if (deployment.is_on_trial() &&
        last.on_trial) {  // The next submit is to find what the version before left.
      deployment.trial.before.generation = deployment.start.generation + 1;
      deployment.start = deployment.trial.before;
      fence(deployment);
    }
    store_.remove(cluster::deployments_path + '/' + deployment.name);
    pool_.release(deployment.slots);
    release_packages(deployment, {});
    logbook_.note(deployment.name, GALE_INFO, "removed");
    return;
  }
  deployment.change = {};
  if (change.kind == Change::Kind::upgrade) {
    begin_trial(deployment, change, last);
    return;
  }
  if (change.kind == Change::Kind::rebalance) {
    deployment.version = change.next;
    pool_.release(std::exchange(deployment.slots, {}));
  }
  turn_over(std::move(deployment), control::Start::after(last));
}

void Scheduler::begin_trial(Deployment& deployment, const Change& change, const control::Directive& last) {
  control::Start start = control::Start::after(last);
  try {
    std::string outlook;
    const control::Start before =
        std::exchange(start, depot_.begin(depot_.plan_of(change.next.package), last, change.intent, outlook));
    start.on_trial = true;
    start.replays_only = before.replays_only && !change.intent.fresh;
    deployment.trial = {change.trial, std::exchange(deployment.version, change.next), before};
    deployment.error.clear();
    if (start.run != before.run || !change.intent.dropped.empty())
      logbook_.note(deployment.name, GALE_INFO, outlook);
  } catch (const Unreachable&) {
    throw;
  } catch (const std::exception& error) {
    deployment.notice = error.what();
    logbook_.note(deployment.name, GALE_ERROR, "the upgrade is called off: " + deployment.notice);
  }
  turn_over(std::move(deployment), start);
}

void Scheduler::revert(Deployment deployment, const Sight& sight) {
  const control::Directive last = fence(deployment);
  if (!last.on_trial) {  // It has committed at the last moment.
    make(Move::pass_trial, std::move(deployment), sight);
    return;
  }
  const cluster::Trial trial = std::exchange(deployment.trial, {});
  deployment.version = trial.from;
  deployment.notice =
      !last.failure.empty()
          ? last.failure
          : fmt::format("the new version {} in {}s",
                        last.resumable ? "committed no checkpoint" : "did not start", trial.limit / 1s);
  logbook_.note(deployment.name, GALE_ERROR, "going back to the version before: " + deployment.notice);
  turn_over(std::move(deployment), trial.before);
}

// The other workers stay, and the director takes it for the death of the lost ones.
void Scheduler::replace_slots(Deployment deployment) {
  std::vector<Slot> held = deployment.slots;
  const std::size_t lost = std::erase_if(held, [this](const Slot& slot) { return is_lost(slot); });
  if (lost > pool_.free()) {
    logbook_.note(deployment.name, GALE_WARNING,
                  fmt::format("it has lost {}, and too few are free", counted(lost, "slot")));
    const control::Directive last = fence(deployment);
    turn_over(std::move(deployment), control::Start::after(last));
    return;
  }
  const std::vector<Slot> taken = pool_.take(lost, held);
  auto next = taken.begin();
  Names moves;
  for (Slot& slot : deployment.slots) {
    if (!is_lost(slot)) continue;
    moves.push_back(fmt::format("worker {} moves from {}, which is gone, to {}",
                                &slot - deployment.slots.data(), place_of(slot), place_of(*next)));
    slot = *next++;
    slot.since = deployment.serial + 1;
  }
  save(deployment);
  for (const std::string& move : moves) logbook_.note(deployment.name, GALE_WARNING, move);
}

// It keeps the slots that it has, since their hosts have its package and its files.
void Scheduler::turn_over(Deployment deployment, control::Start start) {
  start.generation = deployment.start.generation + 1;
  start.replay = deployment.replay;
  deployment.start = std::move(start);
  std::vector<Slot>& slots = deployment.slots;
  std::erase_if(slots, [this](const Slot& slot) { return is_lost(slot); });
  const std::size_t wanted = deployment.error.empty() ? deployment.version.workers : 0;
  for (; slots.size() > wanted; slots.pop_back()) pool_.release({slots.back()});
  std::ranges::move(pool_.take(wanted - slots.size(), slots), std::back_inserter(slots));
  save(deployment);
  if (wanted > 0)
    logbook_.note(deployment.name, slots.size() < wanted ? GALE_WARNING : GALE_INFO,
                  placement_of(deployment));
}

void Scheduler::launch(Deployment deployment) {
  read_pool();
  control::Start start = deployment.start;
  turn_over(std::move(deployment), std::move(start));
}

}  // namespace gale::nimbus
