#include "executor/time_calls.hpp"

#include "executor/hosted_task.hpp"

namespace gale::executor {

const gale_time_host time_calls{
    .size = sizeof(gale_time_host),
    .open_partition =
        [](gale_host* host) {
          HostedTask& task = HostedTask::of(host);
          std::uint32_t partition = 0;
          if (task.answer([&] { partition = task.partitions.open(); }) != GALE_OK)
            task.state_fault = task.refusal;
          return partition;
        },
    .close_partition = [](gale_host* host,
                          std::uint32_t partition) { HostedTask::of(host).partitions.close(partition); },
    .select_partition =
        [](gale_host* host, std::uint32_t partition) {
          HostedTask& task = HostedTask::of(host);
          if (partition == task.partitions.selected()) return;
          task.empty_tray();
          task.partitions.select(partition, task.counters.emitted.get());
        },
    .set_caught_up = [](gale_host* host, std::uint32_t partition,
                        int is) { HostedTask::of(host).partitions.set_caught_up(partition, is != 0); },
    .watermark = [](gale_host* host) { return HostedTask::of(host).watermark; },
    .hold_back =
        [](gale_host* host, std::int64_t span) {
          HostedTask::of(host).hold_back =
              std::clamp(span, HostedTask::of(host).hold_back, wire::farthest_time);
        }};

}  // namespace gale::executor
