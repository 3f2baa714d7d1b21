// The thread that drives one chain of executors, and the `inproc` inbox that it sleeps on.
#pragma once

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
  void post(wire::Frame frame) { entrance_.send(std::move(frame)); }
  [[nodiscard]] const executor::Chain& chain() const { return chain_; }
  [[nodiscard]] pthread_t handle() { return thread_.native_handle(); }

 private:
  void run();

  std::string name_;
  transport::Socket inbox_;
  transport::Socket entrance_;
  executor::Chain chain_;
  std::jthread thread_;
};

}  // namespace gale::worker
