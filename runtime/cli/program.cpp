#include "cli/program.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "base/secrets.hpp"
#include "cli/arguments.hpp"
#include "cli/cluster_commands.hpp"
#include "cli/output.hpp"
#include "os/files.hpp"
#include "topology/diagnostics.hpp"
#include "topology/spelling.hpp"

namespace gale::cli {
namespace {

constexpr int exit_failed = 1;
constexpr int exit_usage = 2;

using Commands = std::vector<Command>;

std::string program_help(const Commands& all) {
  Table commands;
  for (const Command& command : all) commands.push_back({command.name, command.summary});
  return fmt::format(R"(Usage: gale COMMAND [ARGUMENTS]

Gale runs stream topologies: spouts and bolts, written as plugins and wired in a YAML file.

Commands:
{}
'gale COMMAND --help' or 'gale help COMMAND' explains one; 'gale --version' prints the version.

Exit status:
  0  done, or stopped cleanly
  1  failed while running
  2  bad usage or topology; nothing was run
  3  done, with new dead letters
)",
                     format_table(commands, "  "));
}

Command find_command(const Commands& all, const std::string& name) {
  Names known;
  for (const Command& command : all) {
    if (command.name == name) return command;
    known.push_back(command.name);
  }
  if (name.starts_with('-')) {
    throw UsageError("unknown flag {}{}\nA command's flags come after its name.",
                     topology::presentable(topology::quote(name.substr(0, name.find('=')))),
                     topology::suggestion(name, {"--help", "--version"}, "the flags are"));
  }
  throw UsageError("unknown command {}{}\nSee 'gale --help'.", topology::presentable(topology::quote(name)),
                   topology::suggestion(name, known, "the commands are"));
}

int dispatch(const Commands& all, const std::vector<std::string>& words) {
  if (words.empty()) {
    fmt::print(stderr, "{}", program_help(all));
    return exit_usage;
  }
  const std::string& first = words.front();
  const bool asks_for_help = first == "help" || first == "--help" || first == "-h";
  if (first == "--version") {
    fmt::print("gale {} (plugin ABI {})\n", GALE_VERSION, GALE_ABI_VERSION);
  } else if (asks_for_help && words.size() == 1) {
    fmt::print("{}", program_help(all));
  } else if (asks_for_help) {
    return dispatch(all, {find_command(all, words[1]).name, "--help"});
  } else {
    const Command command = find_command(all, first);
    if (!command.run) hand_over_to_cluster_program(words);
    Arguments arguments = parse_arguments(command, {words.begin() + 1, words.end()});
    arguments.words = words;
    if (!arguments.has("help")) return command.run(arguments);
    fmt::print("{}", help_for(command));
  }
  return 0;
}

int report(const char* prefix, const std::exception& error, int status) {
  std::fputs((prefix + mask_secrets(error.what()) + '\n').c_str(), stderr);
  return status;
}

}  // namespace

Commands all_commands() {
  Commands all{run_command(), validate_command(), plugins_command(), dead_letters_command()};
  std::ranges::move(cluster_commands(), std::back_inserter(all));
  return all;
}

int run_program(const Commands& commands, const std::vector<std::string>& words) {
  try {
    os::reserve_standard_streams();
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // So that such a write fails, and names its file.
    const int status = dispatch(commands, words);
    os::check(std::fflush(stdout), "cannot write to standard output");
    return status;
  } catch (const topology::TopologyError& error) {
    return report("", error, exit_usage);
  } catch (const UsageError& error) {
    return report("gale: ", error, exit_usage);
  } catch (const std::exception& error) {
    return report("gale: ", error, exit_failed);
  }
}

}  // namespace gale::cli
