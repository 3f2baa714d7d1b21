// A running command with pipes to its standard streams. Used on one thread, which must outlive it:
// the kernel kills the command when that thread ends, however it ends.
#pragma once

#include <sys/types.h>

#include <gale/description.hpp>
#include <optional>
#include <string>

namespace gale::shell {

class Pipe {
 public:
  Pipe();
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe();

  [[nodiscard]] int reader() const { return reader_; }
  [[nodiscard]] int writer() const { return writer_; }
  void close_writer();

 private:
  int reader_ = -1;
  int writer_ = -1;
};

struct Exit {
  bool success = false;
  std::string description;  ///< "exited with status 1" or "was killed by SIGSEGV".
};

class Process {
 public:
  /// Looks for the program as a shell would, and runs it in a process group of its own, with default
  /// signal handling and no other descriptors. Throws std::system_error if it cannot be started.
  Process(Names command, const std::string& directory);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Kills the whole group.
  ~Process();

  // Our ends of its standard streams. None blocks, and writing never raises SIGPIPE.
  [[nodiscard]] int input() const { return input_.writer(); }
  [[nodiscard]] int output() const { return output_.reader(); }
  [[nodiscard]] int errors() const { return errors_.reader(); }
  void close_input() { input_.close_writer(); }

  /// Becomes readable when the process has ended.
  [[nodiscard]] int exit_descriptor() const { return exit_descriptor_; }
  [[nodiscard]] std::optional<Exit> exit() const;

 private:
  [[noreturn]] void become(char* const* arguments, const char* directory, pid_t parent, int report) const;
  void kill() const;

  Pipe input_;
  Pipe output_;
  Pipe errors_;
  pid_t pid_ = -1;
  int exit_descriptor_ = -1;
};

}  // namespace gale::shell
