// Values to msgpack, inline for the emit path. Elsewhere use codec.hpp, which is cheaper to compile.
#pragma once

#include <bit>
#include <cstring>
#include <gale/value.hpp>
#include <msgpack/pack.hpp>

#include "wire/codec.hpp"

namespace gale::wire {
namespace detail {

/// A msgpack stream over room that is known to suffice.
struct Cursor {
  char* at;

  [[gnu::always_inline]] void write(const char* bytes, std::size_t size) {
    // Most strings are words, for which calling memcpy costs more than the copy.
    if (size > 16) {
      std::memcpy(at, bytes, size);
    } else if (size >= 4) {
      const std::size_t step = size / 8 * 4;
      for (const std::size_t offset : {std::size_t{0}, step, size - 4 - step, size - 4}) {
        std::memcpy(at + offset, bytes + offset, 4);
      }
    } else if (size > 0) {
      for (const std::size_t offset : {std::size_t{0}, size / 2, size - 1}) at[offset] = bytes[offset];
    }
    at += size;
  }
};

template <class Stream>
[[gnu::always_inline]] inline void pack_head(Stream& stream, const Value& value) {
  msgpack::packer<Stream> packer(stream);
  switch (value.type) {
    case GALE_BOOL: value.as.integer != 0 ? packer.pack_true() : packer.pack_false(); break;
    case GALE_INT: packer.pack_int64(value.as.integer); break;
    case GALE_FLOAT: {
      // pack_double would write a whole number as an integer, and so change its type.
      const std::uint64_t bits = __builtin_bswap64(std::bit_cast<std::uint64_t>(value.as.real));
      stream.write("\xcb", 1);
      stream.write(reinterpret_cast<const char*>(&bits), sizeof bits);
      break;
    }
    case GALE_STRING: packer.pack_str(value.size).pack_str_body(value.as.bytes, value.size); break;
    case GALE_BYTES: packer.pack_bin(value.size).pack_bin_body(value.as.bytes, value.size); break;
    case GALE_LIST: packer.pack_array(value.size); break;
    case GALE_MAP: packer.pack_map(value.size); break;
    default: packer.pack_nil();
  }
}

char* pack_nested(char* out, Values items);

}  // namespace detail

/// Writes the values one after the other, into room for `packed_bound(values)`. Returns the end.
[[gnu::flatten]] inline char* pack(char* out, Values values) {
  detail::Cursor cursor{out};
  for (const Value value : values) {
    detail::pack_head(cursor, value);
    if (value.type >= GALE_LIST) [[unlikely]]
      cursor.at = detail::pack_nested(cursor.at, value.items());
  }
  return cursor.at;
}

}  // namespace gale::wire
