#include "topology/diagnostics.hpp"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <set>

#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

constexpr std::size_t max_errors = 200;

}  // namespace

std::vector<std::string> Diagnostics::finish() const {
  if (!errors_.empty()) fail();
  return lines_of(notes_);
}

std::string Diagnostics::place_of(Line line) const {
  return fmt::format("line {}{}", line % lines_per_file,
                     files_.size() > 1 ? " of " + files_[line / lines_per_file] : "");
}

void Diagnostics::add_error(Line line, std::string cause) {
  if (errors_.size() == max_errors) fail("\nThere are more errors than these.");
  errors_.emplace_back(line, std::move(cause));
}

void Diagnostics::fail(const char* ending) const {
  throw TopologyError("{}{}", absl::StrJoin(lines_of(errors_), "\n"), ending);
}

std::vector<std::string> Diagnostics::lines_of(Messages messages) const {
  std::ranges::stable_sort(messages, {}, &Messages::value_type::first);
  std::vector<std::string> lines;
  std::set<std::string> seen;  // An alias repeats its anchor's faults.
  for (const auto& [line, text] : messages) {
    const std::string place =
        line == command_line ? "command line"
                             : fmt::format("{}:{}", files_[line / lines_per_file], line % lines_per_file);
    const std::string shown = presentable(fmt::format("{}: {}", place, text));
    if (seen.insert(shown).second) lines.push_back(shown);
  }
  return lines;
}

}  // namespace gale::topology
