#include "executor/state_calls.hpp"

#include "executor/executor.hpp"

namespace gale::executor {
namespace {

/// Where no checkpoints are taken, what a task hands over is dropped. A fault waits for the end of the
/// next snapshot, since these calls have no way to tell of one.
template <class Act>
void with_state(gale_host* host, Act act) {
  HostedTask& task = HostedTask::of(host);
  if (task.state && task.answer([&] { act(*task.state); }) != GALE_OK) task.state_fault = task.refusal;
}

gale_status next(gale_host* host, std::uint32_t state, gale_entry* entry) {
  HostedTask& task = HostedTask::of(host);
  bool found = false;
  if (task.state && task.answer([&] { found = task.state->reader(state).next(*entry); }) != GALE_OK)
    return GALE_FATAL;
  return found ? GALE_OK : GALE_FINISHED;
}

std::uint64_t quota(gale_host* host, std::uint32_t state, std::uint64_t entries, std::uint64_t changed) {
  std::uint64_t wanted = 0;
  with_state(host,
             [&](checkpoint::TaskState& saved) { wanted = saved.writer(state).quota(entries, changed); });
  return wanted;
}

}  // namespace

const gale_state_host state_calls{
    .size = sizeof(gale_state_host),
    .next = next,
    .quota = quota,
    .lap = [](gale_host* host,
              std::uint32_t state) { with_state(host, [&](auto& saved) { saved.writer(state).lap(); }); },
    .put =
        [](gale_host* host, std::uint32_t state, const gale_entry* entry) {
          with_state(host, [&](auto& saved) { saved.writer(state).put(*entry); });
        },
    .stage =
        [](gale_host* host, gale_text output) {
          with_state(host, [&](auto& saved) { saved.stage({output.data, output.size}); });
        },
    .sync = [](gale_host* host, int fd) { with_state(host, [&](auto& saved) { saved.sync_later(fd); }); },
    .hurry =
        [](gale_host* host) {
          with_state(host, [&](auto& /*saved*/) { HostedTask::of(host).owner.epochs().hurry(); });
        },
    .wall_time = [](gale_host* host) { return HostedTask::of(host).owner.clock().wall_time(); }};

}  // namespace gale::executor
