// Gale's strings are UTF-8. Any thread.
#pragma once

#include <string_view>

namespace gale::kit {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool is_utf8(std::string_view bytes);

}  // namespace gale::kit
