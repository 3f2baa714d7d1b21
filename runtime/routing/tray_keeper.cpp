#include "routing/tray_keeper.hpp"

#include <algorithm>
#include <array>

#include "routing/router.hpp"

namespace gale::routing {
namespace {

// Its own room stays in the first-level cache.
constexpr std::size_t own_values = 512;
constexpr std::size_t own_bytes = 8192;
/// Past this, copying a row twice costs more than a call does.
constexpr std::size_t largest_row = 512;

}  // namespace

void TrayKeeper::open(gale_tray& tray, Outbox& outbox, std::span<Route> routes, const gale_emit& emit,
                      std::uint32_t most) {
  if (routes.empty() || emit.rows != 1 || emit.width == 0 || outbox.uses_escrow()) return;
  std::size_t size = 0;
  for (const Value& value : values_of(emit)) {
    if (value.type >= GALE_LIST) return;
    size += value.size;
  }
  Lane& lane = *routes.front().lanes.front();
  lender_ = lane.fused && routes.size() == 1 && routes.front().lanes.size() == 1 ? &lane : nullptr;
  if (size > largest_row || (lender_ != nullptr && lane.batch.empty())) return;

  std::size_t room = std::ranges::min_element(routes, {}, &Route::room)->room;
  if (routes.front().lanes.size() == 1) room -= std::min(room, lane.batch.weight());
  const std::size_t row_size = size + (emit.width * sizeof(Value));
  const std::size_t likely = lender_ != nullptr ? 4 * recent_use_ : own_values / emit.width;
  const std::size_t rows =
      std::ranges::min(std::array<std::size_t, 4>{most, most_rows, room / row_size, likely});
  if (rows < 2) return;

  if (lender_ != nullptr) {
    lane.batch.lend(tray, rows * emit.width, std::min(room, rows * (2 * size + 16)));
  } else {
    values_.resize(own_values);
    bytes_.resize(own_bytes + (own_values * wire::tray_slack));
    tray.values = values_.data();
    tray.bytes = bytes_.data();
    tray.bytes_end = tray.bytes + std::min(room, own_bytes);
  }
  tags_.resize(most_rows);
  tray.tags = tags_.data();
  tray.kind = GALE_TRAY_KIND(emit.stream, emit.flags, emit.width);
  tray.capacity = static_cast<std::uint32_t>(rows);
  first_byte_ = tray.bytes;
  outbox_ = &outbox;
  routes_ = routes;
  pattern_ = {
      .size = sizeof pattern_, .flags = emit.flags, .stream = emit.stream, .rows = 1, .width = emit.width};
}

void TrayKeeper::route(const gale_tray& tray, std::uint32_t source_task, Stretches stretches) {
  const auto source = static_cast<std::uint16_t>(source_task);
  if (lender_ == nullptr) {
    const std::size_t bound =
        wire::flat_bound(std::size_t{tray.rows} * pattern_.width, bytes_in(tray).size());
    sort_rows(*outbox_, routes_,
              {source, static_cast<const Value*>(tray.values), pattern_.width, stretches, bound});
    return;
  }
  outbox_->add_in_place(*lender_, {routes_.front().edge, source}, {rows_in(stretches), pattern_.width},
                        runs_of(stretches), tray);
}

void TrayKeeper::close(gale_tray& tray) {
  recent_use_ = std::max<std::size_t>(tray.rows + 1, recent_use_ - (recent_use_ / 4));
  if (lender_ != nullptr && tray.rows > 0) outbox_->weigh(*lender_);
  __atomic_store_n(&tray.rows, 0, __ATOMIC_RELAXED);
}

}  // namespace gale::routing
