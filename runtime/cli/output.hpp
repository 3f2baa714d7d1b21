// What commands print: results on standard output, notes on standard error.
#pragma once

#include <gale/value.hpp>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace gale::cli {

using Table = std::vector<std::vector<std::string>>;

/// Lines with their columns aligned, each starting with `indent`.
std::string format_table(const Table& rows, const std::string& indent = "");

/// "1 worker", "2 workers"
std::string counted(std::size_t count, const char* noun);

Flag json_flag();

void print_notes(const std::vector<std::string>& notes);

}  // namespace gale::cli
