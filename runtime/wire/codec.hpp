// Values to msgpack and back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gale/value.hpp>
#include <string_view>
#include <vector>

#include "wire/buffer.hpp"

namespace gale::wire {

/// The size in the shortest msgpack. Throws Reject past the limits on a tuple's size and nesting.
std::size_t packed_size(Values tuple);

/// Enough room for values that have no list or map, and this many bytes in their strings. A short string
/// is written as 16 bytes, whatever its length.
constexpr std::size_t flat_bound(std::size_t values, std::size_t bytes) { return (9 * values) + bytes + 16; }

/// Enough room for the packed tuple, found quickly. Throws like `packed_size`.
inline std::size_t packed_bound(Values tuple) {
  std::size_t bytes = 0;
  bool nested = false;
  for (const Value& value : tuple) {
    bytes += value.size;
    nested |= value.type >= GALE_LIST;
  }
  const std::size_t bound = flat_bound(tuple.size(), bytes);
  return nested || bound > GALE_MAX_TUPLE_BYTES ? flat_bound(tuple.size(), packed_size(tuple)) : bound;
}

/// The msgpack array header that `append_list` writes, and that a batch's values follow.
inline constexpr std::size_t list_head_size = 5;
void write_list_head(char* out, std::uint32_t count);

/// Appends a tuple as one msgpack array. Throws like `packed_size`.
void append_list(Buffer& out, Values tuple);

/// Appends one value of any size and depth.
void append_value(Buffer& out, const Value& value);

/// Reuses its memory from one call to the next.
class Decoder {
 public:
  /// The items of the one msgpack array in `bytes`, valid while the bytes are and until the next
  /// call. Throws an Error on anything else, taking memory only in proportion to `bytes`.
  Values decode(std::string_view bytes, std::uint32_t max_nesting = GALE_MAX_NESTING);

 private:
  class Visitor;

  std::vector<Value> items_;
  std::vector<std::vector<Value>> blocks_;  ///< For what is nested. None grows past its capacity.
};

}  // namespace gale::wire
