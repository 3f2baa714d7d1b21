#include "executor/bolt_executor.hpp"

namespace gale::executor {

namespace {

using Note = wire::EpochNote;

/// Of the ints in a column.
Millis highest_of(const Value* column, std::size_t width, std::size_t rows) {
  Millis highest = before_all_time;
  for (const Value* time = column; rows > 0; --rows, time += width) {
    if (time->as.integer > highest && time->is(GALE_INT)) highest = time->as.integer;
  }
  return highest;
}

}  // namespace

void BoltExecutor::note_times(const topology::TimeGauge& gauge, const InputCursor& cursor,
                              const gale_batch& slice, std::uint32_t rows) {
  const Value* time = static_cast<const Value*>(slice.values) + gauge.position;
  auto& times = latest_times_[gauge.bolt];
  std::uint64_t origin = ~std::uint64_t{0};
  Millis* latest = nullptr;
  cursor.for_each_run(rows, [&](wire::Root root, std::uint32_t count) {
    const std::uint64_t own = wire::origin_of(root);
    if (std::exchange(origin, own) != own)
      latest = &times.try_emplace(wire::on_scale(own, gauge.scale), before_all_time).first->second;
    const Millis highest = highest_of(time, slice.width, count);
    if (highest != before_all_time)
      *latest = std::max(*latest, std::clamp(highest, -wire::farthest_time, wire::farthest_time));
    time += std::size_t{count} * slice.width;
  });
}

// All input of the epoch is in, here and at the bolt's other tasks, so the latest times are those of
// all that the spouts emitted before they paused. See acker/watermarks.hpp.
BoltExecutor::TimeStep BoltExecutor::step_time(wire::Ending ending) {
  const topology::TimePlan& time = component().time;
  if (time_stage_ == TimeStage::done || (!time.is_kept && gauges_.empty())) return TimeStep::done;
  if (time_stage_ == TimeStage::open) {
    send_times();
    time_stage_ = time.fields.empty() ? TimeStage::done : TimeStage::asked;
    if (time.is_kept && time.fields.empty())
      set_watermark(ending == wire::Ending::complete ? end_of_time : clock().wall_time());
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

void BoltExecutor::send_times() {
  for (auto& [bolt, by_origin] : latest_times_) {
    wire::Buffer times;
    for (const auto& [origin, latest] : std::exchange(by_origin, {}))
      times.put(wire::LatestTime{origin, latest});
    epochs().send(
        {.type = component().time.is_kept ? Note::Type::times : Note::Type::times_passed, .bolt = bolt},
        times.view());
  }
}

void BoltExecutor::set_watermark(Millis watermark) {
  for (HostedTask& task : tasks()) task.watermark = std::max(task.watermark, watermark);
  signal_all(GALE_SIGNAL_WATERMARK);
}

}  // namespace gale::executor
