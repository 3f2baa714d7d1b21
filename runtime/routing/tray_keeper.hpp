// The host's side of gale_tray, for one executor: it lends the room, and routes the rows that were put there.
// If they go only to one task of a fused bolt, the room is that task's open batch, so the rows are not copied
// again.
#pragma once

#include <gale/abi.h>

#include <vector>

#include "routing/sorting.hpp"

namespace gale::routing {

class TrayKeeper {
 public:
  static constexpr std::uint32_t most_rows = 1024;

  /// After `emit` was routed. The tray gets room for up to `most` more rows, but for no more than about
  /// fill a batch, so credit still bounds what is queued. It may get none.
  void open(gale_tray& tray, Outbox& outbox, std::span<Route> routes, const gale_emit& emit,
            std::uint32_t most);
  /// The emit that the rows are like. It has no values.
  [[nodiscard]] const gale_emit& pattern() const { return pattern_; }
  /// All that its rows view.
  [[nodiscard]] std::string_view bytes_in(const gale_tray& tray) const { return {first_byte_, tray.bytes}; }
  /// Routes some of its rows. Each is routed once, in order.
  void route(const gale_tray& tray, std::uint32_t source_task, Stretches stretches);
  /// Empties it, after all its rows were routed.
  void close(gale_tray& tray);

 private:
  Outbox* outbox_ = nullptr;
  std::span<Route> routes_;
  Lane* lender_ = nullptr;  ///< Null if the room is the one below.
  gale_emit pattern_{};
  const char* first_byte_ = nullptr;
  std::size_t recent_use_ = 1;  ///< In rows. A trickle must not borrow much for each of its batches.
  std::vector<gale_value> values_;
  std::vector<char> bytes_;
  std::vector<std::uint64_t> tags_;
};

}  // namespace gale::routing
