#include "executor/end_of_input.hpp"

#include <algorithm>

namespace gale::executor {

EndOfInput::EndOfInput(const topology::Layout& layout, std::uint32_t component)
    : cycle_size_(layout.cycle_size(component)) {
  for (const topology::Connection& connection : layout.connections()) {
    if (connection.to != component) continue;
    const std::size_t channels = layout.executors_of(connection.from).size();
    (connection.in_cycle ? cycle_channels_ : awaited_ends_) += channels;
    if (!connection.closes_cycle) forward_channels_ += channels;
  }
}

void EndOfInput::accept(const topology::Connection& from, const wire::Marker& marker) {
  if (marker.type == wire::Marker::Type::drain) {
    if (!from.closes_cycle) ++drains_;
    return;
  }
  complete_ &= marker.complete != 0;
  if (marker.type == wire::Marker::Type::round) {
    Heard& heard = heard_[marker.round];
    heard = {heard.markers + 1, std::min(heard.quiet_rounds, marker.quiet_rounds),
             std::min(heard.concluded_rounds, marker.concluded_rounds)};
  } else if (from.in_cycle) {
    cycle_has_ended_ = true;
  } else {
    --awaited_ends_;
  }
}

EndOfInput::Action EndOfInput::next(std::uint64_t executed, std::uint64_t emitted) {
  if (awaited_ends_ > 0) return Action::wait;
  const bool concluded = concluded_at_ == executed;
  if (cycle_size_ == 0) return concluded ? Action::end : conclude(executed);
  if (cycle_has_ended_ || sent_.concluded_rounds > cycle_size_) return Action::end;
  const bool quiet = activity_ == executed + emitted;
  if (quiet && !concluded && sent_.quiet_rounds > cycle_size_) return conclude(executed);

  const Heard heard = heard_[sent_.round];
  if (sent_.round > 0 && heard.markers < cycle_channels_) return Action::wait;
  heard_.erase(sent_.round);
  activity_ = executed + emitted;
  sent_ = {.type = wire::Marker::Type::round,
           .complete = complete_ ? 1U : 0U,
           .round = sent_.round + 1,
           .quiet_rounds = quiet ? std::min(sent_.quiet_rounds, heard.quiet_rounds) + 1 : 0,
           .concluded_rounds =
               quiet && concluded ? std::min(sent_.concluded_rounds, heard.concluded_rounds) + 1 : 0};
  return Action::send_round;
}

EndOfInput::Action EndOfInput::conclude(std::uint64_t executed) {
  concluded_at_ = executed;
  return Action::conclude;
}

}  // namespace gale::executor
