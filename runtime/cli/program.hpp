// `gale`: finds the command that a command line names, runs it, and reports how it went.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace gale::cli {

std::vector<Command> all_commands();

/// `words` are those after the program's name. Returns the exit status, and throws nothing.
int run_program(const std::vector<Command>& commands, const std::vector<std::string>& words);

}  // namespace gale::cli
