// Leaves a note that names the task and the tuple when a plugin call takes the worker down. It is
// written on the thread at fault, so calls running on other threads are never blamed.
#pragma once

#include <pthread.h>

#include <csignal>
#include <string>
#include <vector>

#include "executor/chain.hpp"

namespace gale::worker {

/// Once, before any executor runs. It covers fatal signals and calls to exit.
void install_crash_handler(const std::string& note_file);

/// While it lives, a crash on this thread is blamed on the call that the chain is in, even a stack overflow.
class CrashScope {
 public:
  explicit CrashScope(const executor::Chain& chain);
  CrashScope(const CrashScope&) = delete;
  CrashScope& operator=(const CrashScope&) = delete;
  ~CrashScope();

 private:
  std::vector<char> stack_;
  stack_t previous_stack_{};
};

/// Ends the worker, blaming the call that `thread` is stuck in.
[[noreturn]] void die_of_stuck_call(pthread_t thread, std::uint32_t task, control::Call call);

}  // namespace gale::worker
