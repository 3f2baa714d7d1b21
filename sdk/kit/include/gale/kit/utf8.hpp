// Gale's strings are UTF-8. Any thread.
#pragma once

#include <string_view>

namespace gale::kit {

bool is_utf8(std::string_view bytes);

}  // namespace gale::kit
