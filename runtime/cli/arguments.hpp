// A command's own command line and help, on Boost.Program_options.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace gale::cli {

/// `words` are those after the command's name. Throws UsageError. Every command also takes --help,
/// and if that is given the operands are not checked.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

std::string help_for(const Command& command);

}  // namespace gale::cli
