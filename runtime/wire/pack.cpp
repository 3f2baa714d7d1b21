#include "wire/pack.hpp"

#include <bit>
#include <msgpack/pack.hpp>

namespace gale::wire {
namespace {

// Streams for msgpack::packer.

struct Cursor {
  char* at;
  void write(const char* bytes, std::size_t count) {
    if (count > 0) std::memcpy(at, bytes, count);
    at += count;
  }
};

struct Tally {
  std::size_t size = 0;
  void write(const char* /*bytes*/, std::size_t count) { size += count; }
};

struct Appender {
  Buffer& buffer;
  void write(const char* bytes, std::size_t count) { buffer.append({bytes, count}); }
};

/// Packs all of a value but its items.
template <class Stream>
void pack_head(Stream& stream, const Value& value) {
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

[[gnu::noinline]] char* pack_items(char* out, const Value& value) {
  for (const Value& item : value.items()) out = detail::pack_any(out, item);
  return out;
}

void measure(Tally& tally, Values values, std::uint32_t depth) {
  for (const Value& value : values) {
    if (value.type > GALE_MAP) throw Reject("the tuple has a value of an unknown type");
    pack_head(tally, value);
    if (tally.size > GALE_MAX_TUPLE_BYTES) throw Reject("the tuple is larger than the limit of 16 MiB");
    if (value.type < GALE_LIST) continue;
    if (depth == GALE_MAX_NESTING) throw Reject("the tuple is nested deeper than the limit of 64");
    measure(tally, value.items(), depth + 1);
  }
}

}  // namespace

[[gnu::flatten, gnu::noinline]] char* detail::pack_any(char* out, const Value& value) {
  Cursor cursor{out};
  pack_head(cursor, value);
  return value.type < GALE_LIST ? cursor.at : pack_items(cursor.at, value);
}

std::size_t packed_size(Values tuple) {
  Tally tally;
  measure(tally, tuple, 0);
  return tally.size;
}

void write_list_head(char* out, std::uint32_t count) {
  const std::uint32_t big_endian = __builtin_bswap32(count);
  out[0] = '\xdd';
  std::memcpy(out + 1, &big_endian, sizeof big_endian);
}

void append_list(Buffer& out, Values tuple) {
  char* head = out.room(list_head_size + packed_bound(tuple));
  write_list_head(head, static_cast<std::uint32_t>(tuple.size()));
  out.extend_to(pack(head + list_head_size, tuple));
}

void append_value(Buffer& out, const Value& value) {
  Appender appender{out};
  pack_head(appender, value);
  if (value.type < GALE_LIST) return;
  for (const Value& item : value.items()) append_value(out, item);
}

}  // namespace gale::wire
