// Collects a topology file's errors and notes, so that all of them are reported at once. One thread.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace gale::topology {

/// Counted from 1.
using Line = std::uint32_t;
/// Stands for what came from --set or -c.
inline constexpr Line command_line = 0;

/// Its text is one line for each error: FILE:LINE: cause.
class TopologyError : public UsageError {
 public:
  using UsageError::UsageError;
};

class Diagnostics {
 public:
  explicit Diagnostics(std::string file) : file_(std::move(file)) {}

  /// Throws TopologyError once there are too many to read.
  template <class... Args>
  void error(Line line, fmt::format_string<Args...> format, Args&&... args) {
    add_error(line, fmt::format(format, std::forward<Args>(args)...));
  }
  /// For an error after which checking cannot go on.
  template <class... Args>
  [[noreturn]] void fatal(Line line, fmt::format_string<Args...> format, Args&&... args) {
    error(line, format, std::forward<Args>(args)...);
    fail();
  }
  template <class... Args>
  void note(Line line, fmt::format_string<Args...> format, Args&&... args) {
    notes_.emplace_back(line, "note: " + fmt::format(format, std::forward<Args>(args)...));
  }

  /// Grows with every error, so that a caller can tell whether a step had any.
  [[nodiscard]] std::size_t error_count() const { return errors_.size(); }
  /// Throws TopologyError if there was any error; else returns the notes in the file's order.
  [[nodiscard]] std::vector<std::string> finish() const;

 private:
  using Messages = std::vector<std::pair<Line, std::string>>;

  void add_error(Line line, std::string cause);
  [[noreturn]] void fail(const char* ending = "") const;
  [[nodiscard]] std::vector<std::string> lines_of(Messages messages) const;

  std::string file_;
  Messages errors_;
  Messages notes_;
};

}  // namespace gale::topology
