// The thread that drives one chain of executors, and the `inproc` inbox that it sleeps on.
#pragma once

#include <atomic>
#include <thread>

#include "executor/chain.hpp"
#include "transport/socket.hpp"

namespace gale::worker {

class ExecutorThread {
 public:
  ExecutorThread(const executor::Services& services, std::uint32_t head, transport::Network& network);

  /// The thread runs until the executors have closed, which the destructor waits for.
  void start();

  /// Any thread.
  void post(wire::Frame frame) {
    entrance_.send(std::move(frame));
    has_mail_ = true;
  }
  [[nodiscard]] const executor::Chain& chain() const { return chain_; }
  [[nodiscard]] pthread_t handle() { return thread_.native_handle(); }

 private:
  void run();
  void fetch_mail();

  std::string name_;
  transport::Socket inbox_;
  transport::Socket entrance_;
  std::atomic<bool> has_mail_ = false;  ///< Asking an empty socket costs system calls.
  executor::Chain chain_;
  std::jthread thread_;
};

}  // namespace gale::worker
