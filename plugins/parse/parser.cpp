#include "parser.hpp"

#include <algorithm>
#include <gale/kit/line_splitter.hpp>

namespace gale::parse {

std::string place_in(std::string_view text, std::size_t offset) {
  if (offset >= text.size()) return "at the end of the value";
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  const auto before = std::ranges::count_if(text.substr(0, offset), starts_character);
  return "at character " + std::to_string(before + 1) + ", near '" +
         std::string(kit::leading_part(text.substr(offset), 24)) + "'";
}

}  // namespace gale::parse
