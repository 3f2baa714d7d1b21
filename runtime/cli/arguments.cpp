#include "cli/arguments.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <sstream>

#include "base/error.hpp"
#include "topology/spelling.hpp"

namespace gale::cli {
namespace {

namespace po = boost::program_options;
using topology::quote;

constexpr unsigned help_width = 100;

po::options_description describe_flags(const Command& command) {
  po::options_description description("Flags", help_width);
  for (const Flag& flag : command.flags) {
    const std::string names = flag.letter == '\0' ? flag.name : flag.name + ',' + flag.letter;
    const std::string help = flag.help + (flag.repeatable ? " May be repeated." : "");
    if (flag.value.empty()) {
      description.add_options()(names.c_str(), help.c_str());
    } else {
      description.add_options()(names.c_str(), po::value<std::string>()->value_name(flag.value),
                                help.c_str());
    }
  }
  description.add_options()("help,h", "Show this help.");
  return description;
}

std::string usage_of(const Command& command) {
  Names words{"gale", command.name};
  words.insert(words.end(), command.operands.begin(), command.operands.end());
  return absl::StrJoin(words, " ") + " [FLAGS]";
}

[[noreturn]] void refuse(const Command& command, const std::string& cause) {
  throw UsageError("{}\nUsage: {}. See 'gale {} --help'.", topology::presentable(cause), usage_of(command),
                   command.name);
}

std::vector<po::option> split_options(const Command& command, const std::vector<std::string>& words) {
  const po::options_description description = describe_flags(command);
  try {
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    Names known{"--help"};
    for (const Flag& flag : command.flags) known.push_back("--" + flag.name);
    // What follows '=' may be a password.
    const std::string word = error.get_option_name().substr(0, error.get_option_name().find('='));
    const auto longer =
        std::ranges::find_if(known, [&](const std::string& flag) { return flag.starts_with(word); });
    refuse(command,
           fmt::format("unknown flag {}{}", quote(word),
                       topology::suggestion(longer == known.end() ? word : *longer, known, "the flags are")));
  } catch (const po::error& error) {
    refuse(command, error.what());
  }
}

void check_operands(const Command& command, const std::vector<std::string>& operands) {
  if (operands.size() > command.operands.size()) {
    const std::string& extra = operands[command.operands.size()];
    refuse(command, "unexpected argument " + quote(extra.substr(0, extra.find('='))));
  }
  for (std::size_t i = 0; i < command.operands.size(); ++i) {
    const std::string& wanted = command.operands[i];
    if (i >= operands.size()) {
      if (!wanted.starts_with('[')) refuse(command, fmt::format("'{}' is missing", wanted));
    } else if (absl::ascii_islower(wanted.front())) {
      const Names choices = absl::StrSplit(wanted, '|');
      if (std::ranges::find(choices, operands[i]) != choices.end()) continue;
      refuse(command, fmt::format("unknown action {}{}", quote(operands[i]),
                                  topology::suggestion(operands[i], choices, "the actions are")));
    }
  }
}

}  // namespace

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  Arguments arguments;
  for (const po::option& option : split_options(command, words)) {
    const std::string value = option.value.empty() ? "" : option.value.front();
    if (option.position_key >= 0) {
      arguments.operands.push_back(value);
      continue;
    }
    const auto flag = std::ranges::find(command.flags, option.string_key, &Flag::name);
    if (flag != command.flags.end() && !flag->value.empty()) {
      if (value.empty()) refuse(command, fmt::format("the {} of --{} is empty", flag->value, flag->name));
      if (arguments.has(flag->name) && !flag->repeatable)
        refuse(command, "--" + flag->name + " is given twice");
    }
    arguments.flags[option.string_key].push_back(value);
  }
  if (!arguments.has("help")) check_operands(command, arguments.operands);
  return arguments;
}

std::string help_for(const Command& command) {
  std::ostringstream help;
  help << "Usage: " << usage_of(command) << "\n\n" << command.summary << "\n\n";
  if (!command.details.empty()) help << absl::StripTrailingAsciiWhitespace(command.details) << "\n\n";
  help << describe_flags(command);
  return help.str();
}

}  // namespace gale::cli
