// A child process. It does not outlive this object.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "os/descriptor.hpp"

namespace gale::os {

struct Exit {
  int status = 0;  ///< What it passed to exit, if `signal` is 0.
  int signal = 0;
  bool is_known = true;  ///< Only a parent learns how a process ended.

  /// "exited with status 1" or "was killed by SIGSEGV".
  [[nodiscard]] std::string describe() const;
};

struct Manner {
  int on_parents_death = SIGKILL;  ///< What it is sent when the calling thread ends; 0 for nothing.
  std::string directory;           ///< Where it starts; empty for the parent's.
  bool only_standard_streams =
      false;  ///< It gets no other descriptor, not even one that a library leaves open.
};

class Process {
 public:
  /// Runs the program at the path `command[0]`. It inherits the standard streams and, for each pair
  /// in `descriptors`, the parent's first as its own second.
  explicit Process(const std::vector<std::string>& command,
                   const std::vector<std::pair<int, int>>& descriptors = {}, const Manner& manner = {});
  /// This user's worker or acker whose argument is `argument`, whoever started it. Null if there is none.
  static std::unique_ptr<Process> adopt(const std::string& argument);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// Becomes readable when the process has ended.
  [[nodiscard]] int exit_descriptor() const { return exit_descriptor_.get(); }

  void signal(int number) const;
  std::optional<Exit> try_wait();
  Exit wait();

 private:
  Process(pid_t pid, Descriptor exit_descriptor)
      : pid_(pid), is_child_(false), exit_descriptor_(std::move(exit_descriptor)) {}

  void reap(bool waits);

  pid_t pid_ = -1;
  bool is_child_ = true;
  Descriptor exit_descriptor_;
  std::optional<Exit> exit_;
};

/// How many processes the kernel has killed for lack of memory, on the whole machine.
std::uint64_t kills_for_memory();

/// "SIGSEGV" for 11.
std::string signal_name(int number);

}  // namespace gale::os
