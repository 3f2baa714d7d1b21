#include "executor/spout_executor.hpp"
#include "storage/blob.hpp"

namespace gale::executor {

// Under exactly-once the spouts stand still, so a position is safe as soon as its epoch commits. Under
// at-least-once they go on, and a position is held back until the trees before it are complete.
bool SpoutExecutor::close_epoch() {
  if (!epochs().closing() || !epochs().is_caught_up()) return false;
  if (!position_serial_) take_positions();
  if (!is_exact() && !component().states.empty()) {
    if (awaits_trees()) return false;
    if (!unsent_failures_.empty()) {
      position_serial_.reset();
      return true;
    }
  }
  position_serial_.reset();
  if (has_event_time_) report_partitions();
  seal_epoch();
  return true;
}

void SpoutExecutor::take_positions() {
  position_serial_ = last_serial_;
  unsent_failures_.clear();
  next_look_at_trees_ = {};
  for (Source& source : sources_) {
    if (!source.task->created) continue;
    file_discards(source);
    snapshot(*source.task);
    source.ids.seal();
    source.sealed_emits = source.task->counters.emitted.get();
  }
}

void SpoutExecutor::report_partitions() {
  wire::Buffer open;
  for (Source& source : sources_) {
    HostedTask& task = *source.task;
    const bool is_current = task.outages == 0 && (std::exchange(source.polled, false) || !task.woken);
    if (task.created && !source.complete)
      task.partitions.report(task.id, task.counters.emitted.get(), is_current, source.found_nothing, open);
  }
  epochs().send({.type = wire::EpochNote::Type::partitions}, open.view());
}

bool SpoutExecutor::awaits_trees() {
  if (now() >= next_look_at_trees_) {
    const auto is_earlier = [&](const Tree& tree) { return tree.serial <= position_serial_; };
    const auto has_earlier = [&](const Source& source) {
      return source.trees.any(is_earlier) || std::ranges::any_of(source.overflow, is_earlier);
    };
    if (std::ranges::none_of(sources_, has_earlier)) return false;
    next_look_at_trees_ = now() + 20ms;
  }
  step_by(next_look_at_trees_);
  return true;
}

void SpoutExecutor::published(HostedTask& task) {
  if (!is_exact()) return;
  Source& source = source_of(task.id);
  source.ids.commit();
  if (plugin().settled == nullptr) source.ids.take_committed(nullptr, source.ids.size());
  task.counters.acked.add(source.sealed_emits - task.counters.acked.get());
}

void SpoutExecutor::hurry_for(const Source& source) {
  constexpr std::size_t most_ranges = std::size_t{1} << 20U;
  const bool waits_for_acks =
      plugin().settled != nullptr && (source.finished || !active_ || !has_room(source));
  const bool is_full = source.ids.ranges() > most_ranges || source.ids.size() > wire::max_numbers / 2;
  if (source.ids.has_unsealed() && (waits_for_acks || is_full)) epochs().hurry();
  if (has_event_time_ && source.task->partitions.needs_new_epoch()) epochs().hurry();
}

void SpoutExecutor::answer_locate(const wire::Frame& request) {
  wire::Reader body = wire::body_of(request);
  const auto root = body.get<wire::Root>();
  Source& source = source_of(wire::task_of(root));
  const std::optional<std::uint64_t> id = source.ids.id_of(wire::number_of(root, source.ids.next_number()));
  const Data place = id ? locate(source, *id) : Data();
  wire::Buffer answer = wire::start_frame({.kind = wire::Kind::located,
                                           .incarnation = directive().incarnation,
                                           .to = wire::header_of(request.bytes).from});
  answer.append(body.rest());
  answer.append(storage::pack_list(Data::list({place}).items()));
  outlet().send(std::move(answer));
}

}  // namespace gale::executor
