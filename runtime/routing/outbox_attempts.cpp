#include "routing/outbox.hpp"

namespace gale::routing {

void Outbox::keep_full(Lane& lane) {
  if (!std::exchange(lane.kept_full, true)) kept_full_.push_back(&lane);
  if (lane.batch.weight() < 2 * lane.channel->full_weight()) return;
  check_amount(spilled_weight_ += lane.batch.weight());
  spilled_.push_back({&lane, std::exchange(lane.batch, {})});
  undo_.push_back({&lane, attempt_, std::nullopt});
  lane.attempt = 0;
}

void Outbox::undo_attempts(std::uint32_t first_row) {
  const std::uint64_t first = first_attempt_ + first_row;
  escrow_.undo(first);
  for (; !undo_.empty() && undo_.back().attempt >= first; undo_.pop_back()) {
    wire::BatchWriter& batch = undo_.back().lane->batch;
    if (const auto& mark = undo_.back().mark) {
      batch.truncate(*mark);
    } else {
      batch = std::move(spilled_.back().batch);
      spilled_.pop_back();
    }
  }
}

void Outbox::end_attempts() {
  first_attempt_ += std::uint64_t{1} << 32U;
  attempt_ = 0;
  owner_ = 0;
  undo_.clear();
  for (Spill& spill : std::exchange(spilled_, {})) ship(*spill.lane, spill.batch);
  spilled_weight_ = 0;
  for (Lane* lane : kept_full_) {
    lane->kept_full = false;
    on_full(*lane);
  }
  kept_full_.clear();
}

void Outbox::judge(Escrow::Owner owner, bool stands) {
  if (escrow_.empty()) return;
  escrow_.judge(owner, stands);
  escrow_.release([&](const Escrow::Parcel& parcel, Values values) {
    add_to_batch(
        *parcel.lane, parcel.origin, parcel.size,
        [&](auto note) { note(wire::Descent{parcel.root}, parcel.size.rows); },
        [values](auto put) { put(values); });
  });
}

}  // namespace gale::routing
