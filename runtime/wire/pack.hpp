// Values to msgpack, with the commonest cases inline for the emit path.
#pragma once

#include <cstring>
#include <gale/detail/deep_copy.hpp>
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
    if (value.is(GALE_STRING) && value.size <= 16 && gale::detail::may_read_past(value.text())) {
      const std::uint32_t size = value.size;
      std::memcpy(out + 1, gale::detail::unbounded(value.as.bytes), 16);
      *out = static_cast<char>(0xa0U | size);  // a fixstr
      out += 1 + size;
    } else if (value.is(GALE_INT)) {
      // Two sizes in place of five, so that neither end mispredicts on a field's magnitude.
      const auto bits = static_cast<std::uint64_t>(value.as.integer);
      const bool is_narrow = std::in_range<std::int32_t>(value.as.integer);
      const std::uint64_t big_endian = __builtin_bswap64(is_narrow ? bits << 32U : bits);
      *out = is_narrow ? '\xd2' : '\xd3';
      std::memcpy(out + 1, &big_endian, sizeof big_endian);
      out += is_narrow ? 5 : 9;
    } else if (gale::detail::has_bytes(value) && value.size >= 32 && value.size < 256) {
      out[0] = value.is(GALE_STRING) ? '\xd9' : '\xc4';  // str 8 or bin 8
      out[1] = static_cast<char>(value.size);
      out = static_cast<char*>(
                std::memcpy(out + 2, value.as.bytes, gale::detail::unbounded(std::size_t{value.size}))) +
            value.size;
    } else {
      out = detail::pack_any(out, value);
    }
  }
  return out;
}

}  // namespace gale::wire
