#include <simdjson.h>

#include <gale/kit/utf8.hpp>

namespace gale::kit {

bool is_utf8(std::string_view bytes) { return simdjson::validate_utf8(bytes.data(), bytes.size()); }

}  // namespace gale::kit
