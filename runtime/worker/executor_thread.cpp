#include "worker/executor_thread.hpp"

#include <fmt/core.h>

#include "os/wait.hpp"
#include "worker/crash_handler.hpp"

namespace gale::worker {

ExecutorThread::ExecutorThread(const executor::Services& services, std::uint32_t index,
                               transport::Network& network)
    : name_(services.layout.task_name(services.layout.executors()[index].first_task)),
      inbox_(network, transport::Socket::Type::pull),
      entrance_(network, transport::Socket::Type::push),
      executor_(executor::make_executor(services, index)) {
  entrance_.connect(inbox_.bind(fmt::format("inproc://executor-{}", index)));
}

void ExecutorThread::start() {
  thread_ = std::jthread([this] { run(); });
}

void ExecutorThread::run() {
  ::pthread_setname_np(::pthread_self(), name_.substr(0, 15).c_str());
  const CrashScope crash_scope(executor_->call_watch());
  const SteadyClock clock;
  std::vector<pollfd> descriptors;
  std::vector<executor::HostedTask*> watchers;
  while (true) {
    while (const auto frame = inbox_.receive()) executor_->deliver(*frame);
    const Time next = executor_->step();
    if (executor_->is_closed()) return;

    descriptors.clear();
    watchers.clear();
    executor_->list_watches(descriptors, watchers);
    if (watchers.empty() && next <= clock.now()) continue;
    descriptors.push_back(os::readable(inbox_.descriptor()));
    os::wait(descriptors, next);
    for (std::size_t i = 0; i < watchers.size(); ++i) {
      if (descriptors[i].revents != 0) executor_->note_ready(*watchers[i]);
    }
  }
}

}  // namespace gale::worker
