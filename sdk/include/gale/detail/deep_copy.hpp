// Copies values, with all that they view, into one block of memory.
#pragma once

#include <gale/value.hpp>
#include <new>

namespace gale::detail {

inline bool has_bytes(const Value& value) { return value.is(GALE_STRING) || value.is(GALE_BYTES); }

inline std::size_t padded(std::size_t size) { return (size + alignof(Value) - 1) & ~(alignof(Value) - 1); }

/// The room that `copy_deeply` needs for what the values view.
inline std::size_t room_behind(Values values) {
  std::size_t size = 0;
  for (const Value& value : values) {
    if (has_bytes(value)) size += padded(value.size);
    if (value.type >= GALE_LIST) size += value.items().size_bytes() + room_behind(value.items());
  }
  return size;
}

/// Copies the values to `place`, and what they view to `room`, which moves past it. Both are aligned
/// for a Value.
inline const Value* copy_deeply(Values values, char* place, char*& room) {
  auto* const copies = reinterpret_cast<Value*>(place);
  for (std::size_t i = 0; i < values.size(); ++i) {
    Value& value = *new (copies + i) Value(values[i]);
    if (value.type >= GALE_LIST)
      value.as.items =
          copy_deeply(value.items(), std::exchange(room, room + value.items().size_bytes()), room);
    if (!has_bytes(value)) continue;
    std::ranges::copy(value.bytes(), room);
    value.as.bytes = std::exchange(room, room + padded(value.size));
  }
  return copies;
}

}  // namespace gale::detail
