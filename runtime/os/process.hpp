// A child process that cannot outlive its parent or this object.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "os/descriptor.hpp"

namespace gale::os {

struct Exit {
  int status = 0;  ///< What it passed to exit, if `signal` is 0.
  int signal = 0;

  /// "exited with status 1" or "was killed by SIGSEGV".
  [[nodiscard]] std::string describe() const;
};

class Process {
 public:
  /// Runs the program at the path `command[0]`. It inherits the standard streams and, for each pair
  /// in `descriptors`, the parent's first as its own second. It is killed if the calling thread ends.
  explicit Process(const std::vector<std::string>& command,
                   const std::vector<std::pair<int, int>>& descriptors = {});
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
  void reap(int flags);

  pid_t pid_ = -1;
  Descriptor exit_descriptor_;
  std::optional<Exit> exit_;
};

/// How many processes the kernel has killed for lack of memory, on the whole machine.
std::uint64_t kills_for_memory();

/// "SIGSEGV" for 11.
std::string signal_name(int number);

}  // namespace gale::os
