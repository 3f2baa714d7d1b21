// The thread that drives one chain of executors, and the `inproc` inbox that it sleeps on.
#pragma once

#include <atomic>
#include <thread>

#include "executor/chain.hpp"
#include "transport/socket.hpp"

namespace gale::worker {

class ExecutorThread {
 public:
  /// It counts itself in `awake` unless it sleeps with nothing to do.
  ExecutorThread(const executor::Services& services, std::uint32_t head, transport::Network& network,
                 std::atomic<std::uint32_t>& awake);

  /// The thread runs until the executors have closed, which the destructor waits for.
  void start();

  /// Any thread.
  void post(wire::Frame frame) {
    entrance_.send(std::move(frame));
    has_mail_ = true;
    count_as_awake();
  }
  [[nodiscard]] const executor::Chain& chain() const { return chain_; }
  [[nodiscard]] pthread_t handle() { return thread_.native_handle(); }

 private:
  void run();
  void fetch_mail();
  void count_as_awake() {
    if (is_asleep_ && is_asleep_.exchange(false)) ++awake_;
  }

  std::string name_;
  transport::Socket inbox_;
  transport::Socket entrance_;
  std::atomic<bool> has_mail_ = false;  ///< Asking an empty socket costs system calls.
  std::atomic<std::uint32_t>& awake_;
  std::atomic<bool> is_asleep_ = true;
  executor::Chain chain_;
  std::jthread thread_;
};

}  // namespace gale::worker
