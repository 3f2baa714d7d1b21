// One run of a command: its messages in both directions, with its standard error sent to the log.
// Keeps the task watching whatever it waits for. Used on the task's thread.
#pragma once

#include <gale/task.hpp>
#include <string>

#include "frames.hpp"
#include "process.hpp"

namespace gale::shell {

class Connection {
 public:
  Connection(Task task, const Names& command, const std::string& directory);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  /// Append whole messages, then `flush`.
  std::string& outbox() { return outbox_; }
  /// Writes what the pipe takes. True if the child has made room in a pipe that was full.
  bool flush();
  /// Gives the child the end of its input. Nothing more is written.
  void close_input();
  [[nodiscard]] bool input_closed() const { return process_.input() < 0; }

  /// Adds what has arrived to `frames`; false if nothing has.
  bool read();
  Frames& frames() { return frames_; }
  /// Logs what has arrived on standard error.
  void relay_errors();
  /// Logs the rest of standard error, and returns its last lines.
  std::string last_errors();
  /// Drops what has arrived on either stream.
  void discard();

  [[nodiscard]] std::optional<Exit> exit() const { return process_.exit(); }
  /// Blocks until there is something to read or write, the process ends, or `longest` has passed.
  void wait(Duration longest) const;

 private:
  std::string_view read_from(int& fd);

  Task task_;
  Process process_;
  int output_;  ///< -1 after its end, as is `errors_`.
  int errors_;
  std::string chunk_ = std::string(std::size_t{64} << 10U, '\0');
  Frames frames_;
  std::string outbox_;
  std::size_t written_ = 0;  ///< Of `outbox_`.
  bool pipe_full_ = false;
  std::string error_line_;  ///< Not ended yet.
  std::string error_tail_;
};

/// Logs text a line at a time.
void log_lines(Task task, gale_level level, std::string_view text);

}  // namespace gale::shell
