#include "os/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <fstream>

namespace gale::os {
namespace {

/// Runs between fork and exec, so it makes system calls only.
[[noreturn]] void become(char* const* arguments, std::vector<std::pair<int, int>>& descriptors,
                         pid_t parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(127);
  // Sources first move out of the way, since one may be another's target.
  for (auto& [source, target] : descriptors) source = ::fcntl(source, F_DUPFD_CLOEXEC, 64);
  for (const auto& [source, target] : descriptors) ::dup2(source, target);
  ::execv(arguments[0], arguments);
  ::_exit(127);
}

}  // namespace

std::uint64_t kills_for_memory() {
  std::ifstream statistics("/proc/vmstat");
  std::uint64_t count = 0;
  for (std::string name; statistics >> name >> count;) {
    if (name == "oom_kill") return count;
  }
  return 0;
}

std::string signal_name(int number) {
  const char* name = ::sigabbrev_np(number);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", number);
}

std::string Exit::describe() const {
  return signal != 0 ? "was killed by " + signal_name(signal) : fmt::format("exited with status {}", status);
}

Process::Process(const std::vector<std::string>& command,
                 const std::vector<std::pair<int, int>>& descriptors) {
  check(::access(command.front().c_str(), X_OK), "cannot run " + command.front());
  std::vector<std::string> words = command;
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  auto moves = descriptors;
  const pid_t parent = ::getpid();

  pid_ = check(::fork(), "cannot start " + command.front());
  if (pid_ == 0) become(arguments.data(), moves, parent);
  exit_descriptor_ = Descriptor(static_cast<int>(check(::syscall(SYS_pidfd_open, pid_, 0), "pidfd_open")));
}

Process::~Process() {
  signal(SIGKILL);
  reap(0);
}

void Process::signal(int number) const {
  if (!exit_) ::kill(pid_, number);
}

std::optional<Exit> Process::try_wait() {
  reap(WNOHANG);
  return exit_;
}

Exit Process::wait() {
  reap(0);
  return exit_.value_or(Exit{});
}

void Process::reap(int flags) {
  int status = 0;
  if (exit_ || TEMP_FAILURE_RETRY(::waitpid(pid_, &status, flags)) != pid_) return;
  exit_ = WIFSIGNALED(status) ? Exit{0, WTERMSIG(status)} : Exit{WEXITSTATUS(status), 0};
}

}  // namespace gale::os
