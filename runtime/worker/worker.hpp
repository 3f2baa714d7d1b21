// A worker's wiring: its executors, their threads and the watchdog over them.
#pragma once

#include <map>

#include "checkpoint/own_keeping.hpp"
#include "control/assignment.hpp"
#include "executor/services.hpp"
#include "transport/node.hpp"
#include "worker/executor_thread.hpp"
#include "worker/watchdog.hpp"

namespace gale::worker {

class Worker final : public transport::Role {
 public:
  Worker(const control::Assignment& assignment, transport::Node& node);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() override { keeping_.stop(); }

  void deliver(std::uint32_t executor, wire::Frame frame) override {
    threads_.at(services_.layout.executors().at(executor).head).post(std::move(frame));
  }
  void follow(const std::shared_ptr<const control::Directive>& directive) override;
  Time step(control::NodeState& state) override;
  [[nodiscard]] bool is_ready() const override { return all_.started; }
  [[nodiscard]] bool has_closed() const override { return all_.closed; }
  [[nodiscard]] std::vector<control::ExecutorReport> figures() const override;

 private:
  struct Post {
    executor::Executor& executor;
    ExecutorThread& thread;
    Watchdog watchdog;
  };

  void watch(Post& post) const;

  SteadyClock clock_;
  checkpoint::OwnKeeping keeping_;
  std::atomic<bool> status_changed_ = false;
  std::atomic<std::uint32_t> awake_ = 0;
  executor::Services services_;
  std::map<std::uint32_t, ExecutorThread> threads_;  ///< By their head.
  std::vector<Post> posts_;
  bool started_ = false;
  executor::Status all_;
  Time next_look_;
};

}  // namespace gale::worker
