#include "executor/bolt_executor.hpp"

namespace gale::executor {

using Note = wire::EpochNote;

void BoltExecutor::note_times(const InputCursor& cursor, const gale_batch& slice, std::uint32_t rows) {
  const Value* time = static_cast<const Value*>(slice.values) + plan().edges[cursor.edge()].time;
  std::uint64_t origin = ~std::uint64_t{0};
  Millis* latest = nullptr;
  cursor.for_each_run(rows, [&](wire::Roots roots, std::uint32_t count) {
    const std::uint64_t own = roots.size() == 1 ? wire::origin_of(roots.front()) : wire::unknown_origin;
    if (std::exchange(origin, own) != own)
      latest = &latest_times_.try_emplace(own, before_all_time).first->second;
    for (; count > 0; --count, time += slice.width) {
      if (time->is(GALE_INT))
        *latest = std::max(*latest, std::clamp(time->as.integer, -wire::farthest_time, wire::farthest_time));
    }
  });
}

// All input of the epoch is in, here and at the bolt's other tasks, so the latest times are those of
// all that the spouts emitted before they paused. See acker/watermarks.hpp.
BoltExecutor::TimeStep BoltExecutor::step_time(wire::Ending ending) {
  const topology::TimePlan& time = component().time;
  if (!time.is_kept || time_stage_ == TimeStage::done) return TimeStep::done;
  if (time_stage_ == TimeStage::open && time.fields.empty()) {
    set_watermark(ending == wire::Ending::complete ? end_of_time : clock().wall_time());
    time_stage_ = TimeStage::done;
  } else if (time_stage_ == TimeStage::open) {
    wire::Buffer times;
    for (const auto& [origin, latest] : std::exchange(latest_times_, {}))
      times.put(wire::LatestTime{origin, latest});
    epochs().send({.type = Note::Type::times}, times.view());
    time_stage_ = TimeStage::asked;
  } else if (time_stage_ == TimeStage::asked) {
    const std::optional<Millis> watermark = epochs().take_watermark();
    if (!watermark) return TimeStep::waits;
    set_watermark(*watermark);
    time_stage_ = TimeStage::firing;
  } else {
    epochs().send({.type = Note::Type::hold_back,
                   .time = std::ranges::max(tasks() | std::views::transform(&HostedTask::hold_back))});
    time_stage_ = TimeStage::done;
  }
  return TimeStep::moved;
}

void BoltExecutor::set_watermark(Millis watermark) {
  for (HostedTask& task : tasks()) task.watermark = std::max(task.watermark, watermark);
  signal_all(GALE_SIGNAL_WATERMARK);
}

}  // namespace gale::executor
