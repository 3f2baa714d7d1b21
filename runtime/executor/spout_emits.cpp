#include "executor/spout_executor.hpp"

namespace gale::executor {

namespace {

using routing::values_of;

void add_to_stretches(std::vector<routing::Stretch>& stretches, std::uint32_t row, wire::Root root) {
  if (!stretches.empty()) {
    routing::Stretch& last = stretches.back();
    const std::uint32_t rows = row - last.first;
    if (rows == 1) last.descent.ascends = root != last.descent.root;
    if (last.descent.ascends ? wire::ascends_to(last.descent.root, rows, root) : root == last.descent.root) {
      ++last.end;
      return;
    }
  }
  stretches.push_back({row, row + 1, {root}});
}

}  // namespace

void SpoutExecutor::emit(Source& source, const gale_emit& emit) {
  check_emit();
  empty_tray();
  HostedTask& task = *source.task;
  if (emit.rows == 1) {
    if (!emit_row(source, emit)) return;
  } else {
    gale_emit row = emit;
    row.rows = 1;
    for (std::uint32_t i = 0; i < emit.rows; ++i, row.values += row.width, ++row.id) emit_row(source, row);
  }

  // The emit that uses up the poll's allowance, or the spout's room, must come here to end the poll.
  const std::size_t left = std::min<std::size_t>(emits_left_, room_of(source));
  const bool must_yield = left == 0 || outbox().is_blocked();
  if (must_yield) task.ask_to_yield();
  std::size_t most = must_yield ? routing::TrayKeeper::most_rows : left - 1;
  if (is_tracked(emit))
    most = source.overflow.empty() ? std::min(most, wire::max_slots - source.trees.count()) : 0;
  if (emit.rows == 1) offer_tray(task, emit, static_cast<std::uint32_t>(most));
}

bool SpoutExecutor::emit_row(Source& source, const gale_emit& emit) {
  try {
    if (!is_tracked(emit)) {
      const wire::Root root = untracked_root(source, emit);
      router().emit(source.task->id, emit, wire::Descent{root}.roots());
      note_untracked(source, emit);
      source.task->counters.emitted.add();
    } else if (source.trees.count() < wire::max_slots && source.overflow.empty()) {
      track(source, emit);
    } else {
      router().check(emit);
      Tree tree;
      fill(source, tree, emit);
      tree.copy = source.trees.copies().keep(values_of(emit));
      source.overflow.push_back(tree);
    }
  } catch (const Reject& reject) {
    refuse(source, (emit.flags & GALE_EMIT_ID) != 0 ? std::optional(emit.id) : std::nullopt, emit,
           reject.what());
    return false;
  }
  note_emits(source, 1);
  return true;
}

void SpoutExecutor::emit_tray(HostedTask& task) {
  Source& source = source_of(task.id);
  stretches_.clear();
  is_tracked(tray_keeper().pattern()) ? track_tray(source) : number_tray(source);
  tray_keeper().route(task.tray, task.id, stretches_);
  note_emits(source, task.tray.rows);
}

[[gnu::flatten]] void SpoutExecutor::number_tray(Source& source) {
  const gale_tray tray = source.task->tray;
  gale_emit row = tray_keeper().pattern();
  // Without ids, the rows are all alike.
  for (std::uint32_t i = 0; i < ((row.flags & GALE_EMIT_ID) != 0 ? tray.rows : 1); ++i) {
    row.id = tray.tags[i];
    add_to_stretches(stretches_, i, untracked_root(source, row));
    note_untracked(source, row);
  }
  stretches_.back().end = tray.rows;
}

[[gnu::flatten]] void SpoutExecutor::track_tray(Source& source) {
  const gale_tray tray = source.task->tray;
  gale_emit row = tray_keeper().pattern();
  Values values(static_cast<const Value*>(tray.values), std::size_t{tray.rows} * row.width);
  const char* viewed = tray_keeper().bytes_in(tray).data();
  ReplayCopies::Handle copy;
  std::uint32_t copied = plugin_resends({.has_id = (row.flags & GALE_EMIT_ID) != 0}) ? tray.rows : 0;
  for (std::uint32_t i = 0; i < tray.rows; ++i, --copied) {
    if (copied == 0) std::tie(copy, copied) = source.trees.copies().keep_some(values, row.width, viewed);
    row.id = tray.tags[i];
    const std::uint32_t slot = source.trees.take_slot();
    Tree& tree = source.trees[slot];
    fill(source, tree, row);
    tree.copy = copy;
    if (copy.values != nullptr) copy.values += row.width;
    add_to_stretches(stretches_, i, tree.root = next_attempt(source, slot));
  }
}

void SpoutExecutor::note_emits(Source& source, std::uint32_t rows) {
  emits_left_ -= std::min(emits_left_, rows);
  source.task->dead_letters_in_a_row = 0;
  if (plan().ackers == 0) source.task->counters.acked.add(rows);
}

wire::Root SpoutExecutor::untracked_root(const Source& source, const gale_emit& emit) const {
  const bool has_place = (emit.flags & GALE_EMIT_ID) != 0 && plugin().locate != nullptr;
  if (!is_exact() || (!has_place && !has_event_time_)) return 0;
  return wire::numbered_root(wire::origin_of(source.task->id, source.task->partitions.selected()),
                             has_place ? source.ids.next_number() : wire::no_number);
}

void SpoutExecutor::note_untracked(Source& source, const gale_emit& emit) const {
  if ((emit.flags & GALE_EMIT_ID) == 0) return;
  if (!is_exact())
    source.acked.push_back(emit.id);
  else if (plugin().locate != nullptr || plugin().settled != nullptr)
    source.ids.add(emit.id);
}

void SpoutExecutor::track(Source& source, const gale_emit& emit) {
  const std::uint32_t slot = source.trees.take_slot();
  try {
    Tree& tree = source.trees[slot];
    fill(source, tree, emit);
    launch(source, slot, emit);
    if (!plugin_resends(tree)) tree.copy = source.trees.copies().keep(values_of(emit));
  } catch (...) {
    source.trees.release(slot);
    throw;
  }
}

void SpoutExecutor::fill(Source& source, Tree& tree, const gale_emit& emit) {
  tree.id = emit.id;
  tree.has_id = (emit.flags & GALE_EMIT_ID) != 0;
  tree.stream = emit.stream;
  tree.direct_task = emit.direct_task;
  History history{++last_serial_, 0};
  for (auto& failed : source.failed_ids) {
    if (failed.empty() || !tree.has_id) continue;
    if (const auto known = failed.extract(emit.id)) {
      history = known.mapped();
      unsent_failures_.erase(history.serial);
    }
  }
  tree.serial = history.serial;
  tree.failures = history.failures;
}

wire::Root SpoutExecutor::next_attempt(Source& source, std::uint32_t slot) {
  Tree& tree = source.trees[slot];
  source.trees.renew(tree);
  tree.sent_at = now();
  return wire::make_root(source.task->id, slot, tree.generation, tree.failures + 1 >= plan().max_attempts);
}

void SpoutExecutor::launch(Source& source, std::uint32_t slot, const gale_emit& emit) {
  const wire::Root root = next_attempt(source, slot);
  // A tree's init is its rows' edges. With no subscriber it is 0, and complete at once.
  if (!router().emit(source.task->id, emit, {&root, 1})) outbox().acks().add(root, 0);
  source.trees[slot].root = root;
  source.task->counters.emitted.add();
}

}  // namespace gale::executor
