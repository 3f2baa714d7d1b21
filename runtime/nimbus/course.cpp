#include "nimbus/course.hpp"

namespace gale::nimbus {
namespace {

using Kind = cluster::Change::Kind;

/// A version that takes no checkpoints has proved itself after running for this long.
constexpr Duration trial_without_checkpoints = 3s;
/// A failed topology's tasks get to close, unless their director is what failed.
constexpr Duration closing_time = 5s;
/// Supervisors often come in a crowd, and each growth is a restart.
constexpr Duration calm_before_growth = 1s;

Move next_in_change(const cluster::Deployment& deployment, const Sight& sight) {
  const bool is_drained = deployment.slots.empty() || (sight.news != nullptr && sight.news->closed);
  const bool is_hopeless = sight.has_lost_slots || sight.changing >= deployment.change.patience;
  return (is_drained || is_hopeless) && sight.changing >= deployment.change.wait ? Move::conclude_change
                                                                                 : Move::none;
}

Move next_in_placement(const cluster::Deployment& deployment, const Sight& sight) {
  const control::Directive* const news = sight.news;
  if (sight.has_lost_slots) return Move::replace_slots;
  if (sight.free_slots == 0 || deployment.slots.size() >= deployment.version.workers) return Move::none;
  if (deployment.slots.empty()) return Move::place_anew;
  // Nobody has asked for a restart, so it must lose nothing.
  const bool can_restart =
      deployment.start.resumable || (news != nullptr && (!news->has_run || news->lingers));
  const bool grows = sight.may_grow && can_restart && !deployment.is_on_trial() &&
                     sight.short_of_slots >= calm_before_growth;
  return grows ? Move::begin_growth : Move::none;
}

}  // namespace

Move next_move(const cluster::Deployment& deployment, const Sight& sight) {
  const control::Directive* const news = sight.news;
  const bool has_ended = news != nullptr && news->phase == control::Phase::exit;
  if (deployment.is_changing()) return next_in_change(deployment, sight);
  if (deployment.is_on_trial()) {
    if (news != nullptr && !news->on_trial) return Move::pass_trial;
    if (has_ended || sight.on_trial >= deployment.trial.limit) return Move::revert;
    if (!deployment.start.resumable && sight.running_on_trial >= trial_without_checkpoints)
      return Move::pass_trial;
  }
  if (!deployment.error.empty()) return Move::none;
  if (has_ended && news->failure.empty()) return Move::place_anew;
  if (has_ended) return news->closed || sight.failed >= closing_time ? Move::suspend : Move::none;
  return next_in_placement(deployment, sight);
}

const char* status_of(const cluster::Deployment& deployment) {
  if (deployment.change.kind == Kind::kill) return "KILLED";
  if (deployment.change.kind == Kind::rebalance) return "REBALANCING";
  if (deployment.change.kind == Kind::upgrade || deployment.is_on_trial()) return "UPGRADING";
  return deployment.active && deployment.error.empty() ? "ACTIVE" : "INACTIVE";
}

}  // namespace gale::nimbus
