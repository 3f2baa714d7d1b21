#include "wire/pack.hpp"

namespace gale::wire {
namespace {

struct Tally {
  std::size_t size = 0;
  void write(const char* /*bytes*/, std::size_t count) { size += count; }
};

struct Appender {
  Buffer& buffer;
  void write(const char* bytes, std::size_t count) { buffer.append({bytes, count}); }
};

void measure(Tally& tally, Values values, std::uint32_t depth) {
  for (const Value& value : values) {
    if (value.type > GALE_MAP) throw Reject("the tuple has a value of an unknown type");
    detail::pack_head(tally, value);
    if (tally.size > GALE_MAX_TUPLE_BYTES) throw Reject("the tuple is larger than the limit of 16 MiB");
    if (value.type < GALE_LIST) continue;
    if (depth == GALE_MAX_NESTING) throw Reject("the tuple is nested deeper than the limit of 64");
    measure(tally, value.items(), depth + 1);
  }
}

}  // namespace

[[gnu::noinline]] char* detail::pack_nested(char* out, Values items) { return pack(out, items); }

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
  detail::pack_head(appender, value);
  if (value.type < GALE_LIST) return;
  for (const Value& item : value.items()) append_value(out, item);
}

}  // namespace gale::wire
