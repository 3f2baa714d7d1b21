#include "worker/executor_thread.hpp"

#include <fmt/core.h>

#include "os/wait.hpp"
#include "worker/crash_handler.hpp"

namespace gale::worker {

ExecutorThread::ExecutorThread(const executor::Services& services, std::uint32_t head,
                               transport::Network& network, std::atomic<std::uint32_t>& awake)
    : name_(services.layout.task_name(services.layout.executors()[head].first_task)),
      inbox_(network, transport::Socket::Type::pull),
      entrance_(network, transport::Socket::Type::push),
      awake_(awake),
      chain_(services, head) {
  entrance_.connect(inbox_.bind(fmt::format("inproc://executor-{}", head)));
}

void ExecutorThread::start() {
  thread_ = std::jthread([this] { run(); });
}

// It always ends with the socket empty, so the next frame makes its descriptor readable.
void ExecutorThread::fetch_mail() {
  has_mail_ = false;
  while (const auto frame = inbox_.receive()) chain_.deliver(*frame);
}

void ExecutorThread::run() {
  ::pthread_setname_np(::pthread_self(), name_.substr(0, 15).c_str());
  const CrashScope crash_scope(chain_);
  const SteadyClock clock;
  std::vector<pollfd> descriptors;
  std::vector<executor::HostedTask*> watchers;
  count_as_awake();
  fetch_mail();
  while (true) {
    if (has_mail_) fetch_mail();
    const Time next = chain_.step();
    if (chain_.is_closed()) return;

    descriptors.clear();
    watchers.clear();
    for (const auto& executor : chain_.members()) executor->list_watches(descriptors, watchers);
    if (watchers.empty() && next <= clock.now()) continue;
    descriptors.push_back(os::readable(inbox_.descriptor()));
    --awake_;
    is_asleep_ = true;
    os::wait(descriptors, next);
    count_as_awake();
    if (descriptors.back().revents != 0) fetch_mail();
    for (std::size_t i = 0; i < watchers.size(); ++i) {
      if (descriptors[i].revents != 0) watchers[i]->owner.note_ready(*watchers[i]);
    }
  }
}

}  // namespace gale::worker
