// How people and spreadsheets write CSV cells. Any thread.
#pragma once

#include <string_view>

namespace gale::kit {

/// True if they differ at most in letter case, padding and the marks between words. Not for every row.
bool names_column(std::string_view cell, std::string_view field);

/// A spreadsheet may save a date as a count of days, which would pass for epoch milliseconds.
bool is_day_number(std::string_view cell);

}  // namespace gale::kit
