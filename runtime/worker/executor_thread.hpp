// The thread that drives one executor, and the `inproc` inbox that it sleeps on.
#pragma once

#include <memory>
#include <thread>

#include "executor/executor.hpp"
#include "transport/socket.hpp"

namespace gale::worker {

class ExecutorThread {
 public:
  ExecutorThread(const executor::Services& services, std::uint32_t index, transport::Network& network);

  /// The thread runs until the executor has closed, which the destructor waits for.
  void start();

  /// Any thread.
  void post(wire::Frame frame) { entrance_.send(std::move(frame)); }
  [[nodiscard]] executor::Executor& executor() const { return *executor_; }
  [[nodiscard]] pthread_t handle() { return thread_.native_handle(); }

 private:
  void run();

  std::string name_;
  transport::Socket inbox_;
  transport::Socket entrance_;
  std::unique_ptr<executor::Executor> executor_;
  std::jthread thread_;
};

}  // namespace gale::worker
