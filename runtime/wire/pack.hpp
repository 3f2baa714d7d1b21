// Values to msgpack, with the commonest case inline for the emit path.
#pragma once

#include <cstring>
#include <gale/detail/short_text.hpp>
#include <gale/value.hpp>

#include "wire/codec.hpp"

namespace gale::wire {

namespace detail {
char* pack_any(char* out, const Value& value);
}

/// Writes the values one after the other, into room for `packed_bound(values)`. Returns the end.
inline char* pack(char* out, Values values) {
  for (const Value& value : values) {
    if (value.is(GALE_STRING) && value.size <= gale::detail::ShortText::longest) {
      const std::uint32_t size = value.size;
      const auto words = gale::detail::ShortText(value.text()).words();
      *out = static_cast<char>(0xa0U | size);  // a fixstr
      std::memcpy(out + 1, words.data(), 8);
      std::memcpy(out + 9, &words[1], 8);
      out += 1 + size;
    } else {
      out = detail::pack_any(out, value);
    }
  }
  return out;
}

}  // namespace gale::wire
