#include "director/reconcile.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gale::director {
namespace {

using control::Death;
using control::NodeState;
using control::Phase;
using Blame = control::Rollback::Blame;

/// A crash with a tuple to blame leads to a dead letter in the end, unless the tuple differs each
/// time. One without leads nowhere, and so counts for more.
constexpr std::uint32_t blameless_crash_strikes = 20;
constexpr std::size_t most_suspects = 1000;
/// ZooKeeper takes a megabyte for the whole directive.
constexpr std::size_t most_bytes_of_causes = 128 << 10U;

class Reconciler {
 public:
  Reconciler(const topology::Layout& layout, control::Directive directive)
      : layout_(layout), plan_(layout.plan()), next_(std::move(directive)) {}

  Decision decide(const control::Desire& desire, const control::Observation& seen) && {
    if (next_.phase != Phase::exit) {
      if (next_.halt.empty()) next_.halt = seen.out_of_room;
      if (!next_.halt.empty() && (!next_.has_run || seen.cannot_drain)) give_up(next_.halt);
      next_.stop = desire.stop || !next_.halt.empty();
      next_.paused = desire.paused;
      next_.on_trial &= desire.on_trial;
      // A replay is another chance.
      if (std::exchange(next_.replay, desire.replay) != desire.replay && !desire.replay.empty()) {
        std::erase_if(next_.suspects, [](const control::Suspect& suspect) { return suspect.hopeless; });
      }
      for (const Death& death : seen.deaths) {
        if (death.number > next_.last_death_of(death.node)) mourn(death);
      }
      for (const NodeState& node : seen.nodes) {
        if (!node.fatal.empty()) give_up(node.fatal);
      }
    }
    if (next_.phase != Phase::exit && seen.restarts == next_.restarts) advance(seen.nodes, desire.lingers);
    next_.closed |= next_.phase == Phase::exit && seen.closed;
    return {std::move(next_), std::move(events_)};
  }

 private:
  void advance(const std::vector<NodeState>& nodes, bool may_linger) {
    const auto workers = std::span(nodes).first(plan_.workers);
    const auto is_now = [&](std::uint32_t incarnation) { return incarnation == next_.incarnation; };
    for (const NodeState& node : nodes) {
      if (node.rollback.task != 0) {
        roll_back(node.rollback);
        return;
      }
      if (is_now(node.input_over) && !next_.stop) next_.may_finish = next_.incarnation;
      if (is_now(node.prepared_in) && node.prepared.epoch > next_.checkpoint.epoch) {
        next_.checkpoint = node.prepared;
        next_.on_trial = false;
      }
    }
    if (next_.phase == Phase::run && std::ranges::all_of(workers, is_now, &NodeState::ended)) {
      conclude(workers, may_linger);
      return;
    }
    if (mourn_the_replaced(nodes)) return;

    std::vector<control::Endpoints> endpoints;
    for (const NodeState& node : nodes) {
      if (node.endpoints.inbox.empty()) return;
      endpoints.push_back(node.endpoints);
    }
    const auto broken = std::ranges::find_if(nodes, is_now, &NodeState::broken);
    if (endpoints != next_.nodes) {
      raise(std::move(endpoints));
    } else if (broken != nodes.end()) {
      events_.push_back(broken->broken_link);
      next_.cause = "lost when " + broken->broken_link;
      if (!restart_all()) raise(std::move(endpoints));
    } else if (std::ranges::all_of(nodes, is_now, &NodeState::ready)) {
      next_.phase = Phase::run;
      next_.has_run = true;
    }
  }

  void conclude(std::span<const NodeState> workers, bool may_linger) {
    next_.checkpoint.published = true;
    if (!may_linger || next_.stop) {
      next_.phase = Phase::exit;
      if (!next_.halt.empty() && !std::ranges::all_of(workers, &NodeState::complete)) give_up(next_.halt);
      return;
    }
    next_.lingers = true;
    next_.replays_only |= !next_.resumable;
    // Tasks that have ended take no more dead letters.
    if (!next_.replay.empty() && std::exchange(next_.replayed, next_.replay) != next_.replay) replace_all();
  }

  /// Nobody sees a process die together with its host. Returns whether all must first be replaced.
  bool mourn_the_replaced(const std::vector<NodeState>& nodes) {
    for (std::uint32_t node = 0; node < std::min(next_.nodes.size(), nodes.size()); ++node) {
      const control::Endpoints& now = nodes[node].endpoints;
      if (next_.nodes[node].inbox.empty() || now.inbox.empty() || now == next_.nodes[node]) continue;
      mourn({.number = next_.last_death_of(node), .node = node, .how = "was lost", .from_outside = true});
    }
    return restarting_ || next_.phase == Phase::exit;
  }

  void raise(std::vector<control::Endpoints> endpoints) {
    ++next_.incarnation;
    next_.phase = Phase::connect;
    next_.nodes = std::move(endpoints);
  }

  void mourn(const Death& death) {
    ++next_.deaths_seen;
    next_.mourned.resize(layout_.nodes());
    next_.mourned.at(death.node) = death.number;
    if (death.node < next_.nodes.size()) next_.nodes[death.node] = {};
    const std::string node = layout_.node_name(death.node);
    const std::string cause = describe(death);
    events_.push_back(death.note.task != 0 ? fmt::format("{} {}", node, cause) : cause);
    next_.cause = "lost with " + node;

    if (death.lived > 3 * plan_.timeout + 1min) next_.strikes = 0;
    if (next_.on_trial && !death.from_outside) {
      give_up(cause);
    } else if (death.note.call == control::Call::conclude) {
      give_up(cause + ", at the end of its input");
    } else if (death.note.tuple != 0 || death.note.call == control::Call::execute) {
      ++next_.strikes;
      charge({death.note.task, death.note.tuple, Blame::attempt, cause});
    } else if (!death.from_outside) {
      next_.strikes += blameless_crash_strikes;
    }
    if (is_struck_out()) {
      give_up(fmt::format("{} keeps dying; the last time: {}", node, cause));
    }
    if (!restart_all() && layout_.is_worker(death.node)) require_rewind(death.node);
  }

  [[nodiscard]] std::string describe(const Death& death) const {
    if (death.note.task == 0) return fmt::format("{} {}", layout_.node_name(death.node), death.how);
    const std::string task = layout_.task_name(death.note.task);
    if (death.note.cause != control::CrashNote::Cause::stuck)
      return fmt::format("crashed in {}: it {}", task, death.how);
    return fmt::format(
        "timed out in {}: one call was stuck for {}s", task,
        std::chrono::duration<double>(control::limit_of(death.note.call, plan_.timeout)).count());
  }

  void roll_back(const control::Rollback& rollback) {
    events_.push_back(rollback.cause);
    next_.cause = "lost in a rollback";
    if (rollback.blame != Blame::none) charge(rollback);
    // With no tuple to blame, nothing ever becomes a dead letter.
    if (rollback.blame != Blame::none && rollback.tuple == 0) next_.strikes += blameless_crash_strikes;
    if (is_struck_out()) give_up(rollback.cause + ", again and again");
    restart_all();
  }

  [[nodiscard]] bool is_struck_out() const {
    return next_.strikes >= blameless_crash_strikes * std::max(plan_.max_attempts, 5U);
  }

  void charge(const control::Rollback& failure) {
    const std::uint32_t component = layout_.executors()[layout_.executor_of(failure.task)].component;
    const auto is_for = [component](std::uint64_t tuple) {
      return
          [=](const control::Suspect& known) { return known.component == component && known.tuple == tuple; };
    };
    std::size_t bytes = 0;
    for (const control::Suspect& known : next_.suspects) bytes += known.cause.size();
    while (next_.suspects.size() > most_suspects || bytes > most_bytes_of_causes) {
      bytes -= next_.suspects.front().cause.size();
      next_.suspects.erase(next_.suspects.begin());
    }
    auto suspect = std::ranges::find_if(next_.suspects, is_for(failure.tuple));
    if (suspect == next_.suspects.end()) suspect = next_.suspects.insert(suspect, {component, failure.tuple});
    suspect->cause = failure.cause;
    if (failure.tuple == 0 || suspect->hopeless) return;
    suspect->hopeless = ++suspect->attempts >= plan_.max_attempts || failure.blame == Blame::hopeless;
    if (!suspect->hopeless) return;
    next_.strikes = 0;
    std::erase_if(next_.suspects, is_for(0));
  }

  /// State is right only together with all other state and the positions, so under exactly-once every
  /// process goes back. What a bolt has gathered in its own memory is right only after starting over.
  bool restart_all() {
    if (next_.lingers) {
      replace_all();
      return true;
    }
    const auto bolt = std::ranges::find_if(plan_.components, &topology::ComponentPlan::accumulates);
    const bool exact = plan_.guarantee == topology::Guarantee::exactly_once;
    if ((bolt == plan_.components.end() && !exact) || plan_.ackers == 0 || !next_.has_run) return false;
    for (std::uint32_t worker = 0; worker < plan_.workers; ++worker) require_rewind(worker);
    if (next_.phase == Phase::exit || restarting_) return true;
    events_.push_back(
        !exact ? fmt::format("starting over, because '{}' keeps its results in memory", bolt->id)
        : next_.checkpoint.epoch == 0 ? "going back to the start"
                                      : fmt::format("going back to checkpoint {}", next_.checkpoint.epoch));
    replace_all();
    return true;
  }

  void replace_all() {
    if (!std::exchange(restarting_, true)) ++next_.restarts;
    next_.nodes.clear();
  }

  void require_rewind(std::uint32_t worker) {
    if (plan_.ackers == 0 || !next_.has_run) return;
    for (const topology::Placement& executor : layout_.executors()) {
      const topology::ComponentPlan& spout = plan_.components[executor.component];
      if (executor.worker != worker || spout.cannot_rewind.empty()) continue;
      give_up(fmt::format("input of '{}' was {}, and {}", spout.id, next_.cause, spout.cannot_rewind));
    }
  }

  void give_up(const std::string& why) {
    if (next_.failure.empty()) next_.failure = why;
    next_.phase = Phase::exit;
  }

  const topology::Layout& layout_;
  const topology::Plan& plan_;
  control::Directive next_;
  std::vector<std::string> events_;
  bool restarting_ = false;
};

}  // namespace

Decision reconcile(const topology::Layout& layout, const control::Desire& desire,
                   const control::Observation& observation, control::Directive directive) {
  return Reconciler(layout, std::move(directive)).decide(desire, observation);
}

}  // namespace gale::director
