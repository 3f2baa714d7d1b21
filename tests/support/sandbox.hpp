// A test's own folder, and ways to read what a run leaves in it.
#pragma once

#include <functional>
#include <gale/data.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "os/files.hpp"

namespace gale::test {

class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  [[nodiscard]] const os::Path& path() const { return path_; }
  os::Path operator/(const os::Path& name) const { return path_ / name; }

  /// Creates missing folders.
  void write(const os::Path& name, std::string_view bytes) const;
  void append(const os::Path& name, std::string_view bytes) const;
  /// Empty if there is no such file.
  [[nodiscard]] std::string read(const os::Path& name) const;

 private:
  os::Path path_;
};

/// Without their line ends. A last line that has none is included.
std::vector<std::string> lines_of(std::string_view text);
std::vector<std::string> sorted_lines_of(std::string_view text);
Data parse_json(std::string_view text);
std::vector<Data> parse_json_lines(std::string_view text);

/// Polls until the condition holds. False after two minutes, which only a fault takes.
bool eventually(const std::function<bool()>& condition);

}  // namespace gale::test
