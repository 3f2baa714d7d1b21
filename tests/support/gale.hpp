// Starts the real `gale` in a sandbox, as a user would.
//
//   Sandbox box;
//   box.write("t.yaml", ...);
//   const Result result = run_gale(box, {"run", "t.yaml"});
//
// Waiting fails the test if a sanitizer spoke, or if a process of the run is left behind.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "os/process.hpp"
#include "support/sandbox.hpp"

namespace gale::test {

using Words = std::vector<std::string>;

struct Result {
  int status = 0;  ///< 128 plus the signal, if one killed it.
  std::string out;
  std::string err;
};

struct Launch {
  Words environment;  ///< NAME=VALUE, on top of the test's own.
  int input = -1;     ///< A descriptor for standard input, in place of /dev/null.
  int output = -1;    ///< A descriptor for standard output, in place of Result::out.
  int errors = -1;    ///< Likewise for standard error.
  Words wrapper;      ///< A command that is to execute the program, such as `prlimit`.
};

/// Runs any program on the PATH, with the sandbox as its working folder, in a session of its own.
class Program {
 public:
  Program(const Sandbox& box, const Words& command, const Launch& launch = {});

  [[nodiscard]] pid_t pid() const { return process_->pid(); }
  void signal(int number) const { process_->signal(number); }
  [[nodiscard]] bool is_running() { return !process_->try_wait(); }
  /// What it has written so far.
  [[nodiscard]] std::string out() const { return streams_.read("out"); }
  [[nodiscard]] std::string err() const { return streams_.read("err"); }
  /// The live processes of its session that have this name, such as "gale-worker"; all if it is empty.
  [[nodiscard]] std::vector<pid_t> processes(const std::string& name = "") const;

  Result wait();

 private:
  Sandbox streams_;
  std::optional<os::Process> process_;
};

class Gale : public Program {
 public:
  Gale(const Sandbox& box, const Words& arguments, const Launch& launch = {});
};

Result run_gale(const Sandbox& box, const Words& arguments, const Launch& launch = {});
/// Runs a line with `sh`. In it, "$GALE" is the program.
Result run_shell(const Sandbox& box, const std::string& line);

/// What `gale dead-letters list` prints for the default data directory.
std::vector<Data> dead_letters(const Sandbox& box, const std::string& topology);

}  // namespace gale::test
