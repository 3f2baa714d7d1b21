// How a CSV header may spell a field's name. Any thread.
#pragma once

#include <string_view>

namespace gale::kit {

/// True if they differ at most in letter case, padding and the marks between words. Not for every row.
bool names_column(std::string_view cell, std::string_view field);

}  // namespace gale::kit
