// Which plugin call an executor is in, for the watchdog and the crash handler. The executor's thread
// writes it; any thread, and a signal handler, may read it.
#pragma once

#include <gale/abi.h>

#include <atomic>
#include <cstdint>
#include <gale/value.hpp>

#include "executor/hosted_task.hpp"

namespace gale::executor {

/// Names a tuple by its content, so that it is known again in another process. Never 0.
std::uint64_t fingerprint(Values tuple);

inline Values row_of(const gale_batch& batch, std::uint32_t row) {
  return {static_cast<const Value*>(batch.values) + (std::size_t{row} * batch.width), batch.width};
}

class CallWatch {
 public:
  /// Two that are equal, with a task, show a call that has not moved between them.
  struct Position {
    HostedTask* task = nullptr;
    control::Call kind = control::Call::other;
    std::uint64_t call = 0;
    std::uint64_t progress = 0;  ///< The row or, in a call without rows, the emits.

    bool operator==(const Position&) const = default;
  };

  void enter(HostedTask& task, control::Call kind, const gale_batch* batch) {
    calls_.add();
    batch_.store(batch, std::memory_order_relaxed);
    kind_.store(kind, std::memory_order_relaxed);
    task_.store(&task, std::memory_order_release);
  }
  void leave() { task_.store(nullptr, std::memory_order_relaxed); }

  [[nodiscard]] Position position() const;
  /// Of the row being executed, or 0. On the executor's thread only; safe in a signal handler.
  [[nodiscard]] std::uint64_t row_fingerprint() const;

 private:
  std::atomic<HostedTask*> task_ = nullptr;
  std::atomic<const gale_batch*> batch_ = nullptr;
  std::atomic<control::Call> kind_ = control::Call::other;
  metrics::Counter calls_;
};

}  // namespace gale::executor
