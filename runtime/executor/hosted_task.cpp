#include "executor/hosted_task.hpp"

#include "base/log.hpp"
#include "base/secrets.hpp"
#include "executor/executor.hpp"
#include "executor/state_calls.hpp"
#include "executor/time_calls.hpp"

namespace gale::executor {

HostedTask::HostedTask(Executor& executor, std::uint32_t task_id, std::string task_name)
    : gale_host{sizeof(gale_host)}, owner(executor), id(task_id), name(std::move(task_name)) {
  extension = [](gale_host*, const char* wanted) -> const void* {
    if (std::string_view(wanted) == GALE_TIME_EXTENSION) return &time_calls;
    return std::string_view(wanted) == GALE_STATE_EXTENSION ? &state_calls : nullptr;
  };
  result = [](gale_host* host, const gale_value* value) { of(host).outcome = Value(*value); };
  log = [](gale_host* host, gale_level level, gale_text text) {
    log::write(level, fmt::format("{}: {}", of(host).name, std::string_view(text.data, text.size)));
  };
  error = [](gale_host* host) { return gale_text{of(host).refusal.data(), of(host).refusal.size()}; };
  targets = [](gale_host* host, std::uint32_t* count) {
    const std::span<const std::uint32_t> tasks = of(host).owner.last_targets();
    *count = static_cast<std::uint32_t>(tasks.size());
    return tasks.data();
  };
  wake = [](gale_host* host) {
    if (!of(host).woken.exchange(true)) of(host).owner.wake();
  };
  wake_at = [](gale_host* host, std::int64_t time) {
    of(host).alarm = std::min(of(host).alarm, Time(Duration(time)));
    of(host).owner.attend_at(of(host).alarm);
  };
  watch = [](gale_host* host, int fd, int events) {
    std::erase_if(of(host).watches, [&](const pollfd& watched) { return watched.fd == fd; });
    if (events != 0) of(host).watches.push_back({fd, static_cast<short>(events), 0});
    of(host).owner.note_watcher(of(host));
  };
  now = [](gale_host* host) { return of(host).owner.clock().now().time_since_epoch().count(); };

  // Calls that belong to the other kind of component do nothing.
  discard = [](gale_host*, std::uint64_t, const gale_value*, gale_text) {};
  hold = [](gale_host*, std::uint32_t) { return stale_handle; };
  touch = [](gale_host*, std::uint64_t) {};
  settle = [](gale_host*, std::uint64_t, gale_status, gale_text) {};
}

std::string HostedTask::reason() const {
  return outcome.is(GALE_STRING) ? presentable(outcome.text()) : "no reason given";
}

void HostedTask::empty_tray() noexcept {
  if (answer([&] { owner.empty_tray(); }) != GALE_OK) owner.stop_run(refusal);
}

gale_status HostedTask::refuse() noexcept {
  gale_status status = GALE_FAILED;
  try {
    throw;
  } catch (const std::exception& exception) {
    refusal = exception.what();
    if (dynamic_cast<const Reject*>(&exception) != nullptr) status = GALE_REJECTED;
    if (dynamic_cast<const Fatal*>(&exception) != nullptr) status = GALE_FATAL;
  }
  return status;
}

std::string presentable(std::string_view text) {
  std::string masked = mask_secrets(text);
  std::size_t length = 4000;
  if (masked.size() <= length) return masked;
  while (length > 0 && (static_cast<unsigned char>(masked[length]) & 0xc0U) == 0x80U) --length;
  return masked.substr(0, length) + "...";
}

}  // namespace gale::executor
