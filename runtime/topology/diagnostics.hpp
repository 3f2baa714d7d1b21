// Collects a topology file's errors and notes, so that all of them are reported at once. One thread.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace gale::topology {

/// Counted from 1, and in an included file from where `Diagnostics::in_last_file` says.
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
  explicit Diagnostics(std::string file) : files_{std::move(file)} {}

  void add_file(std::string file) { files_.push_back(std::move(file)); }
  [[nodiscard]] Line in_last_file(std::size_t number) const {
    return static_cast<Line>((files_.size() - 1) * lines_per_file + number);
  }
  /// For a message that points to another place: "line 3", or "line 3 of more.yaml" if there are several
  /// files.
  [[nodiscard]] std::string place_of(Line line) const;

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

  static constexpr Line lines_per_file = 1U << 21U;

  std::vector<std::string> files_;
  Messages errors_;
  Messages notes_;
};

}  // namespace gale::topology
