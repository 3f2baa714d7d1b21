#include "support/gale.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <csignal>
#include <fstream>
#include <sstream>

namespace gale::test {
namespace {

Words with_program(Words arguments) {
  arguments.insert(arguments.begin(), GALE_PROGRAM);
  return arguments;
}

}  // namespace

Program::Program(const Sandbox& box, const Words& command, const Launch& launch) {
  const os::Descriptor nothing = os::open_file("/dev/null", O_RDONLY);
  const os::Descriptor out = os::open_file(streams_ / "out", O_WRONLY | O_CREAT | O_APPEND);
  const os::Descriptor err = os::open_file(streams_ / "err", O_WRONLY | O_CREAT | O_APPEND);
  Words words{"/usr/bin/setsid", "env",      "--default-signal",
              "--chdir",         box.path(), std::string("GALE=") + GALE_PROGRAM};
  words.insert(words.end(), launch.environment.begin(), launch.environment.end());
  words.insert(words.end(), launch.wrapper.begin(), launch.wrapper.end());
  words.insert(words.end(), command.begin(), command.end());
  process_.emplace(words,
                   std::vector<std::pair<int, int>>{{launch.input >= 0 ? launch.input : nothing.get(), 0},
                                                    {launch.output >= 0 ? launch.output : out.get(), 1},
                                                    {launch.errors >= 0 ? launch.errors : err.get(), 2}});
}

std::vector<pid_t> Program::processes(const std::string& name) const {
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::string stat;
    std::getline(std::ifstream(entry.path() / "stat"), stat);
    const std::size_t name_end = stat.rfind(')');
    if (name_end == std::string::npos) continue;
    char state = 0;
    pid_t session = 0;
    std::istringstream(stat.substr(name_end + 1)) >> state >> session >> session >> session;
    const bool named = name.empty() || stat.substr(0, name_end).ends_with("(" + name);
    if (session == pid() && state != 'Z' && named) found.push_back(std::stoi(stat));
  }
  return found;
}

Result Program::wait() {
  if (!eventually([&] { return !is_running(); })) {
    ADD_FAILURE() << "it did not end:\n" << err();
    signal(SIGKILL);
  }
  const os::Exit exit = process_->wait();
  EXPECT_TRUE(eventually([&] { return processes().empty(); })) << "a process was left behind";
  Result result{exit.signal != 0 ? 128 + exit.signal : exit.status, out(), err()};
  for (const char* complaint : {"Sanitizer", "runtime error:"}) {
    EXPECT_EQ(result.err.find(complaint), std::string::npos) << result.err;
  }
  return result;
}

Gale::Gale(const Sandbox& box, const Words& arguments, const Launch& launch)
    : Program(box, with_program(arguments), launch) {}

Result run_gale(const Sandbox& box, const Words& arguments, const Launch& launch) {
  return Gale(box, arguments, launch).wait();
}

Result run_shell(const Sandbox& box, const std::string& line) {
  return Program(box, {"sh", "-c", line}).wait();
}

std::vector<Data> dead_letters(const Sandbox& box, const std::string& topology) {
  const Result listed = run_gale(box, {"dead-letters", "list", topology});
  EXPECT_EQ(listed.status, 0) << listed.err;
  return parse_json_lines(listed.out);
}

}  // namespace gale::test
