// Slow work, such as writing and syncing, kept off the threads that move tuples.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace gale::os {

class Background {
 public:
  virtual ~Background() = default;
  /// Any thread. Jobs run one at a time, in order, and must not throw.
  virtual void post(std::function<void()> job) = 0;
};

class BackgroundThread final : public Background {
 public:
  BackgroundThread() : thread_([this](const std::stop_token& stop) { run(stop); }) {}

  void post(std::function<void()> job) override;
  /// Waits for the running job; no other follows. The destructor does this too.
  void stop() { thread_ = {}; }

 private:
  void run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> jobs_;
  std::jthread thread_;
};

}  // namespace gale::os
