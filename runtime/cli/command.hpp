// A command of `gale`: its help, its flags and what it does. Each has a file of its own, and a line
// in the table in program.cpp.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gale::cli {

struct Flag {
  std::string name;   ///< Without dashes: "data-dir".
  std::string value;  ///< What help calls its value: "DIR". Empty for a switch.
  std::string help;
  bool repeatable = false;
  char letter = '\0';  ///< Its short form, if it has one.
};

/// A parsed command line. It has as many operands as the command allows.
struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>> flags;  ///< Those that were given, by name.
  std::vector<std::string> words;  ///< As they were typed, from the name of the command on.

  [[nodiscard]] bool has(const std::string& flag) const { return flags.contains(flag); }
  [[nodiscard]] std::vector<std::string> values(const std::string& flag) const {
    return has(flag) ? flags.at(flag) : std::vector<std::string>{};
  }
  [[nodiscard]] std::optional<std::string> value(const std::string& flag) const {
    return has(flag) ? std::optional(flags.at(flag).back()) : std::nullopt;
  }
};

struct Command {
  std::string name;
  /// As help shows them: {"FILE"}, {"list", "NAME"}. One in brackets, "[NAME]", may be left out.
  /// One in lower case must be typed as it stands, and "list|purge" offers a choice.
  std::vector<std::string> operands;
  std::string summary;  ///< One line, for `gale --help`.
  std::string details;  ///< Paragraphs and examples for the command's own help, already wrapped.
  std::vector<Flag> flags;
  /// Returns the exit status. A UsageError ends the program with 2, any other exception with 1.
  /// Empty for a command of the cluster's program.
  std::function<int(const Arguments&)> run;
};

Command run_command();
Command validate_command();
Command plugins_command();
Command dead_letters_command();

}  // namespace gale::cli
