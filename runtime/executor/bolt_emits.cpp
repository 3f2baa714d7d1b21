#include <algorithm>

#include "executor/bolt_executor.hpp"

namespace gale::executor {

void BoltExecutor::emit(HostedTask& task, const gale_emit& emit) {
  check_emit();
  empty_tray();
  const std::uint32_t row = task.current_row();
  const bool anchored_to_row = is_anchored(emit, row);
  const wire::Descent descent = anchored_to_row ? executing_->descent_at(row) : wire::Descent();
  wire::Roots roots = descent.roots();
  if (emit.anchor_count > 0) [[unlikely]]
    roots = with_anchors(roots, emit);
  const bool concerns_held = is_exact() && (emit.anchor_count > 0 || !held_rows_.empty());
  if (is_exact()) {
    const std::optional<HeldInputs::Handle> owner = concerns_held ? owner_of(emit, row, anchored_to_row) : 0;
    if (!owner) return;
    if (own_root_ != 0) roots = {&own_root_, 1};
    outbox().own(*owner);
    if (undoable_) outbox().attempt(row);
    if (anchored_to_row) emitted_row_ = row;
  }
  router().emit(task.id, emit, roots);
  task.counters.emitted.add(emit.rows);
  if (outbox().needs_attention()) [[unlikely]]
    task.ask_to_yield();
  if (!concerns_held && (emit.flags & GALE_EMIT_ID) == 0)
    offer_tray(task, emit, routing::TrayKeeper::most_rows);
}

// The roots must be a set: an edge that was added to a tree twice would cancel itself.
wire::Roots BoltExecutor::with_anchors(wire::Roots roots, const gale_emit& emit) {
  anchor_roots_.assign(roots.begin(), roots.end());
  for (const HeldInputs::Handle handle : std::span(emit.anchors, emit.anchor_count)) {
    if (const KeptInput* anchor = held_.find(handle)) {
      anchor_roots_.insert(anchor_roots_.end(), anchor->roots.begin(), anchor->roots.end());
    }
  }
  std::ranges::sort(anchor_roots_);
  anchor_roots_.erase(std::ranges::unique(anchor_roots_).begin(), anchor_roots_.end());
  return anchor_roots_;
}

// Only the row in hand or the whole call can still fail, so all the rows before it are one attempt.
void BoltExecutor::emit_tray(HostedTask& task) {
  const std::span<const std::uint64_t> tags(task.tray.tags, task.tray.rows);
  const auto earlier =
      static_cast<std::uint32_t>(std::ranges::lower_bound(tags, task.current_row()) - tags.begin());
  for (const auto& [first, end] : {std::pair(0U, earlier), std::pair(earlier, task.tray.rows)}) {
    if (first == end) continue;
    find_stretches(tags.first(end), first);
    if (undoable_) outbox().attempt(static_cast<std::uint32_t>(tags[first]));
    tray_keeper().route(task.tray, task.id, stretches_);
  }
  if (is_anchored(tray_keeper().pattern(), tags.back()))
    emitted_row_ = static_cast<std::uint32_t>(tags.back());
}

void BoltExecutor::find_stretches(std::span<const std::uint64_t> tags, std::uint32_t first) {
  const auto count = static_cast<std::uint32_t>(tags.size());
  stretches_.clear();
  while (first < count) {
    if (own_root_ != 0 || !is_anchored(tray_keeper().pattern(), tags[first])) {
      stretches_.push_back({first, count, {own_root_}});
      return;
    }
    wire::Descent descent = executing_->descent_at(static_cast<std::uint32_t>(tags[first]));
    const std::uint32_t until = std::min(executing_->end_of_descent(), executing_rows_);
    std::uint32_t end = first + 1;
    if (!descent.ascends) {
      if (tags.back() < until) end = count;
      while (end < count && tags[end] < until) ++end;
    } else {
      // Each input has its own root, so the stretch has one row for each input, or all for one.
      descent.ascends = end < count && tags[end] != tags[first];
      const std::uint64_t step = descent.ascends ? 1 : 0;
      while (end < count && tags[end] == tags[end - 1] + step && tags[end] < until) ++end;
    }
    stretches_.emplace_back(std::exchange(first, end), end, descent);
  }
}

}  // namespace gale::executor
