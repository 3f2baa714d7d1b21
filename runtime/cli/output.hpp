// What commands print: results on standard output, notes on standard error.
#pragma once

#include <gale/value.hpp>
#include <string>
#include <vector>

#include "base/counted.hpp"
#include "cli/command.hpp"

namespace gale::cli {

using Table = std::vector<std::vector<std::string>>;

/// Lines with their columns aligned, each starting with `indent`.
std::string format_table(const Table& rows, const std::string& indent = "");

Flag json_flag();

void print_notes(const std::vector<std::string>& notes);

}  // namespace gale::cli
