#include "worker/crash_handler.hpp"

#include <fcntl.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "control/assignment.hpp"
#include "os/files.hpp"

namespace gale::worker {
namespace {

using Cause = control::CrashNote::Cause;

// A signal handler can reach nothing but globals.
// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
int note_descriptor = -1;
std::atomic<bool> noted = false;
std::atomic<pthread_t> stuck_thread{};
thread_local const executor::Chain* current_chain = nullptr;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void write_note(const control::CrashNote& note) {
  [[maybe_unused]] const auto written = ::pwrite(note_descriptor, &note, sizeof note, 0);
}

/// Returns false if this thread is in no plugin call.
bool blame_current_call(Cause cause) {
  if (current_chain == nullptr) return false;
  for (const auto& executor : current_chain->members()) {
    const auto position = executor->call_watch().position();
    if (position.task == nullptr) continue;
    // The first thread to crash is about to end the process.
    while (noted.exchange(true)) ::pause();
    // The task goes first, since reading the tuple may itself crash.
    write_note({position.task->id, cause, 0, position.kind});
    write_note({position.task->id, cause, executor->call_watch().row_fingerprint(), position.kind});
    return true;
  }
  return false;
}

void on_fatal_signal(int number) {
  const bool stuck = stuck_thread == ::pthread_self();
  blame_current_call(stuck ? Cause::stuck : Cause::signal);
  if (stuck) ::_exit(1);
  static_cast<void>(::signal(number, SIG_DFL));
  static_cast<void>(::raise(number));
}

}  // namespace

void install_crash_handler(const std::string& note_file) {
  static const os::Descriptor* const note =
      new os::Descriptor(os::open_file(note_file, O_WRONLY | O_CREAT | O_TRUNC));
  note_descriptor = note->get();
  struct sigaction action{};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    ::sigaction(number, &action, nullptr);
  ::on_exit(
      [](int status, void*) {
        if (blame_current_call(Cause::exit)) ::_exit(status);
      },
      nullptr);
}

CrashScope::CrashScope(const executor::Chain& chain) {
  // Left untouched, the stack takes no memory.
  constexpr std::size_t size = std::size_t{128} * 1024;
  stack_.reserve(size);
  const stack_t stack{stack_.data(), 0, size};
  ::sigaltstack(&stack, &previous_stack_);
  current_chain = &chain;
}

CrashScope::~CrashScope() {
  current_chain = nullptr;
  ::sigaltstack(&previous_stack_, nullptr);
}

void die_of_stuck_call(pthread_t thread, std::uint32_t task, control::Call call) {
  // Only the thread itself can read its row safely. This note stands if it takes no signal.
  write_note({task, Cause::stuck, 0, call});
  stuck_thread = thread;
  ::pthread_kill(thread, SIGABRT);
  std::this_thread::sleep_for(1s);
  ::_exit(1);
}

}  // namespace gale::worker
