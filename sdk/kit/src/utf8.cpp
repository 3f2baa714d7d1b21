#include <simdjson.h>

#include <gale/kit/utf8.hpp>

#include "scan.hpp"

namespace gale::kit {

bool is_utf8(std::string_view bytes) {
  // Most short texts are ASCII, and the call would cost more than looking.
  if (bytes.size() <= 64 && !has_byte(bytes, [](Sixteen byte) { return byte >= 0x80; })) return true;
  return simdjson::validate_utf8(bytes.data(), bytes.size());
}

}  // namespace gale::kit
