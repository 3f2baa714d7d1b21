#include "os/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "os/files.hpp"

namespace gale::os {
namespace {

/// Runs between fork and exec, so it makes system calls only.
[[noreturn]] void become(char* const* arguments, std::vector<std::pair<int, int>>& descriptors,
                         const Manner& manner, pid_t parent) {
  ::prctl(PR_SET_PDEATHSIG, manner.on_parents_death);
  if (::getppid() != parent) ::_exit(127);
  if (!manner.directory.empty() && ::chdir(manner.directory.c_str()) != 0) ::_exit(127);
  // Sources first move out of the way, since one may be another's target.
  for (auto& [source, target] : descriptors) source = ::fcntl(source, F_DUPFD_CLOEXEC, 64);
  for (const auto& [source, target] : descriptors) ::dup2(source, target);
  if (manner.only_standard_streams) ::closefrom(STDERR_FILENO + 1);
  ::execv(arguments[0], arguments);
  ::_exit(127);
}

int open_exit_descriptor(pid_t pid) { return static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)); }

bool is_own_with_argument(const Path& process, const std::string& argument) {
  struct stat status{};
  if (::stat(process.c_str(), &status) != 0 || status.st_uid != ::geteuid()) return false;
  std::ifstream words(process / "cmdline");
  std::string program;
  std::string first;
  return std::getline(words, program, '\0') && std::getline(words, first, '\0') && first == argument &&
         Path(program).filename().string().starts_with("gale-");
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
  if (!is_known) return "ended";
  return signal != 0 ? "was killed by " + signal_name(signal) : fmt::format("exited with status {}", status);
}

Process::Process(const std::vector<std::string>& command, const std::vector<std::pair<int, int>>& descriptors,
                 const Manner& manner) {
  check(::access(command.front().c_str(), X_OK), "cannot run " + command.front());
  std::vector<std::string> words = command;
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  auto moves = descriptors;
  const pid_t parent = ::getpid();

  pid_ = check(::fork(), "cannot start " + command.front());
  if (pid_ == 0) become(arguments.data(), moves, manner, parent);
  exit_descriptor_ = Descriptor(check(open_exit_descriptor(pid_), "pidfd_open"));
}

std::unique_ptr<Process> Process::adopt(const std::string& argument) {
  for (const std::string& name : names_in("/proc")) {
    const Path process = "/proc/" + name;
    if (std::isdigit(name.front()) == 0 || !is_own_with_argument(process, argument)) continue;
    const pid_t pid = std::stoi(name);
    Descriptor exit(open_exit_descriptor(pid));
    // Its id may have gone to another process meanwhile.
    if (exit.get() >= 0 && is_own_with_argument(process, argument))
      return std::unique_ptr<Process>(new Process(pid, std::move(exit)));
  }
  return nullptr;
}

Process::~Process() {
  signal(SIGKILL);
  reap(true);
}

void Process::signal(int number) const {
  if (!exit_) ::syscall(SYS_pidfd_send_signal, exit_descriptor_.get(), number, nullptr, 0);
}

std::optional<Exit> Process::try_wait() {
  reap(false);
  return exit_;
}

Exit Process::wait() {
  reap(true);
  return exit_.value_or(Exit{});
}

void Process::reap(bool waits) {
  if (exit_) return;
  if (!is_child_) {
    pollfd ended{exit_descriptor_.get(), POLLIN, 0};
    if (TEMP_FAILURE_RETRY(::poll(&ended, 1, waits ? -1 : 0)) > 0) exit_ = {.is_known = false};
    return;
  }
  int status = 0;
  if (TEMP_FAILURE_RETRY(::waitpid(pid_, &status, waits ? 0 : WNOHANG)) != pid_) return;
  exit_ = WIFSIGNALED(status) ? Exit{0, WTERMSIG(status)} : Exit{WEXITSTATUS(status), 0};
}

}  // namespace gale::os
