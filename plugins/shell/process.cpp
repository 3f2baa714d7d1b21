#include "process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>
#include <vector>

namespace gale::shell {

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) < 0) throw std::system_error(errno, std::generic_category());
  reader_ = ends[0];
  writer_ = ends[1];
}

Pipe::~Pipe() {
  ::close(reader_);
  close_writer();
}

void Pipe::close_writer() {
  if (writer_ >= 0) ::close(std::exchange(writer_, -1));
}

Process::Process(Names command, const std::string& directory) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  Pipe report;  // Closed by a successful exec; otherwise it carries errno.
  const pid_t parent = ::getpid();
  pid_ = ::fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category());
  if (pid_ == 0) become(arguments.data(), directory.c_str(), parent, report.writer());

  // The reading end of `input_` stays open here too, which is what rules out SIGPIPE.
  for (Pipe* pipe : {&report, &output_, &errors_}) pipe->close_writer();
  for (const int fd : {input(), output(), errors()}) ::fcntl(fd, F_SETFL, O_NONBLOCK);
  int error = 0;
  if (TEMP_FAILURE_RETRY(::read(report.reader(), &error, sizeof error)) == 0) {
    exit_descriptor_ = static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0));
    if (exit_descriptor_ >= 0) return;
    error = errno;
  }
  kill();
  throw std::system_error(error, std::generic_category());
}

/// Runs between fork and exec, so it allocates nothing and takes no lock.
void Process::become(char* const* arguments, const char* directory, pid_t parent, int report) const {
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(127);
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);

  ::dup2(input_.reader(), STDIN_FILENO);
  ::dup2(output_.writer(), STDOUT_FILENO);
  ::dup2(errors_.writer(), STDERR_FILENO);
  ::close_range(STDERR_FILENO + 1, report - 1, 0);
  ::close_range(report + 1, ~0U, 0);
  if (::chdir(directory) == 0) ::execvp(arguments[0], arguments);
  const int error = errno;
  [[maybe_unused]] const ssize_t written = ::write(report, &error, sizeof error);
  ::_exit(127);
}

Process::~Process() {
  kill();
  ::close(exit_descriptor_);
}

void Process::kill() const {
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);  // It may have left its group.
  TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
}

std::optional<Exit> Process::exit() const {
  // Until `kill` reaps it, no other process or group can be given its id.
  siginfo_t info{};
  ::waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT);
  if (info.si_pid == 0) return std::nullopt;
  const std::string number = std::to_string(info.si_status);
  if (info.si_code == CLD_EXITED) return Exit{info.si_status == 0, "exited with status " + number};
  const char* name = ::sigabbrev_np(info.si_status);
  return Exit{false, "was killed by " + (name != nullptr ? std::string("SIG") + name : "signal " + number)};
}

}  // namespace gale::shell
