#include "os/background.hpp"

#include <pthread.h>

#include <utility>

namespace gale::os {

void BackgroundThread::post(std::function<void()> job) {
  const std::scoped_lock lock(mutex_);
  jobs_.push_back(std::move(job));
  posted_.notify_one();
}

void BackgroundThread::run(const std::stop_token& stop) {
  ::pthread_setname_np(::pthread_self(), "storage");
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested()) {
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
  }
}

}  // namespace gale::os
