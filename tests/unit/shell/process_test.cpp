#include "process.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <memory>
#include <string>
#include <system_error>
#include <thread>

namespace gale::shell {
namespace {

void await_readable(int fd) {
  pollfd readable{fd, POLLIN, 0};
  ASSERT_EQ(::poll(&readable, 1, 60'000), 1);
}

/// Empty at the end of the output.
std::string next_output(int fd) {
  await_readable(fd);
  std::array<char, 4096> bytes{};
  return {bytes.data(), static_cast<std::size_t>(::read(fd, bytes.data(), bytes.size()))};
}

std::string output_of(const Names& command) {
  const Process process(command, "/");
  await_readable(process.exit_descriptor());
  return next_output(process.output());
}

std::string end_of(const Process& process) {
  await_readable(process.exit_descriptor());
  return process.exit().value().description;
}

TEST(ShellProcess, ArgumentsStayText) { EXPECT_EQ(output_of({"echo", "$HOME; *"}), "$HOME; *\n"); }

TEST(ShellProcess, AMissingProgramIsAnError) {
  EXPECT_THAT([] { Process({"./no-such-program"}, "/"); },
              testing::ThrowsMessage<std::system_error>("No such file or directory"));
}

TEST(ShellProcess, InheritsNoDescriptor) {
  const int open_across_exec = ::open("/dev/null", O_RDONLY);
  EXPECT_EQ(output_of({"sh", "-c", "ls /proc/$$/fd"}), "0\n1\n2\n");
  ::close(open_across_exec);
}

TEST(ShellProcess, InheritsNoIgnoredOrBlockedSignal) {
  const auto before = std::signal(SIGUSR1, SIG_IGN);
  std::jthread([] {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    EXPECT_EQ(end_of(Process({"sh", "-c", "kill -USR1 $$"}, "/")), "was killed by SIGUSR1");
  }).join();
  std::signal(SIGUSR1, before);
}

TEST(ShellProcess, WritingToOneThatEndedRaisesNoSignal) {
  const Process process({"sh", "-c", "exit 3"}, "/");
  EXPECT_EQ(end_of(process), "exited with status 3");
  EXPECT_EQ(::write(process.input(), "x", 1), 1);
}

TEST(ShellProcess, TakesItsOwnChildrenWithIt) {
  auto process = std::make_unique<Process>(Names{"sh", "-c", "sleep 600 & echo started; wait"}, "/");
  const int output = ::dup(process->output());
  EXPECT_EQ(next_output(output), "started\n");
  process.reset();
  EXPECT_EQ(next_output(output), "");
  ::close(output);
}

TEST(ShellProcess, DiesWithTheThreadThatStartedIt) {
  std::unique_ptr<Process> process;
  std::jthread([&] { process = std::make_unique<Process>(Names{"sleep", "600"}, "/"); }).join();
  EXPECT_EQ(end_of(*process), "was killed by SIGKILL");
}

}  // namespace
}  // namespace gale::shell
