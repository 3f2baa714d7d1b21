#include <algorithm>
#include <array>
#include <msgpack/unpack.hpp>
// msgpack-cxx 4.1 needs this order.
#include <msgpack/null_visitor.hpp>

#include "base/error.hpp"
#include "wire/codec.hpp"

namespace gale::wire {
namespace {

template <class T>
T big_endian_at(const char* bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, sizeof bits);
  return static_cast<T>(__builtin_bswap64(bits) >> (64 - (8 * sizeof(T))));
}

/// Reads values in the forms that `pack` writes most, for which msgpack::parse takes several times as long.
/// It stops at any other, and near the end. The last may claim to reach past the end, and then so does `at`.
Value* read_common(std::string_view bytes, std::size_t& offset, Value* next, const Value* end) {
  std::size_t at = offset;
  for (; next != end && at + 9 <= bytes.size(); ++next) {
    const char* const body = bytes.data() + at + 1;
    const auto form = static_cast<std::uint8_t>(body[-1]);
    if (const std::uint32_t size = form ^ 0xa0U; size < 32) {
      *next = gale_value{GALE_STRING, size, {.bytes = body}};
      at += 1 + size;
    } else if (form == 0xd2) {
      *next = big_endian_at<std::int32_t>(body);
      at += 5;
    } else if (form == 0xd3 || form == 0xcb) {
      *next = gale_value{form == 0xd3 ? GALE_INT : GALE_FLOAT, 0, {big_endian_at<std::int64_t>(body)}};
      at += 9;
    } else if (form == 0xd9 || form == 0xc4) {
      *next = gale_value{
          form == 0xd9 ? GALE_STRING : GALE_BYTES, static_cast<std::uint8_t>(*body), {.bytes = body + 1}};
      at += 2 + next->size;
    } else if (form == 0xc0 || form == 0xc2 || form == 0xc3) {
      *next = form == 0xc0 ? Value() : Value(form == 0xc3);
      at += 1;
    } else {
      break;
    }
  }
  offset = at;
  return next;
}

}  // namespace

/// Writes each value into the next free place of the list or map that is open.
class Decoder::Visitor : public msgpack::null_visitor {
 public:
  Visitor(Decoder& decoder, std::size_t bytes, std::uint32_t max_nesting)
      : decoder_(decoder),
        allowance_(bytes),
        max_depth_(std::min<std::size_t>(max_nesting + 1, parents_.size())) {}

  [[nodiscard]] const Value& outermost() const { return outermost_; }

  bool visit_nil() { return put(nullptr); }
  bool visit_boolean(bool value) { return put(value); }
  bool visit_positive_integer(std::uint64_t value) {
    return std::in_range<std::int64_t>(value) && put(static_cast<std::int64_t>(value));
  }
  bool visit_negative_integer(std::int64_t value) { return put(value); }
  bool visit_float32(float value) { return put(value); }
  bool visit_float64(double value) { return put(value); }
  bool visit_str(const char* bytes, std::uint32_t size) {
    return put(gale_value{GALE_STRING, size, {.bytes = bytes}});
  }
  bool visit_bin(const char* bytes, std::uint32_t size) {
    return put(gale_value{GALE_BYTES, size, {.bytes = bytes}});
  }
  static bool visit_ext(const char* /*bytes*/, std::uint32_t /*size*/) { return false; }
  bool start_array(std::uint32_t size) { return open(GALE_LIST, size, size); }
  bool start_map(std::uint32_t size) { return open(GALE_MAP, size, std::size_t{size} * 2); }
  bool end_array() { return close(); }
  bool end_map() { return close(); }

  /// Reads one whole value.
  [[gnu::flatten, gnu::noinline]] bool parse(std::string_view bytes, std::size_t& offset) {
    return offset < bytes.size() && msgpack::parse(bytes.data(), bytes.size(), offset, *this);
  }

  /// The same for a list with the head that `write_list_head` gives it.
  bool parse_list(std::string_view bytes, std::size_t& offset) {
    std::uint32_t count = 0;
    std::memcpy(&count, bytes.data() + 1, sizeof count);
    count = __builtin_bswap32(count);
    if (!start_array(count)) return false;
    offset = list_head_size;
    const Value* const end = next_ + count;
    while ((next_ = read_common(bytes, offset, next_, end)) != end) {
      if (!parse(bytes, offset)) return false;
    }
    return true;
  }

 private:
  bool put(const Value& value) {
    *next_++ = value;
    return true;
  }

  [[gnu::noinline]] bool open(gale_type type, std::uint32_t size, std::size_t count) {
    // Every value takes a byte, so a claim of more is false.
    if (count > allowance_ || depth_ == max_depth_) return false;
    allowance_ -= count;
    Value* items = depth_ == 0 ? outermost_items(count) : nested_items(count);
    put(gale_value{type, size, {.items = items}});
    parents_[depth_++] = std::exchange(next_, items);
    return true;
  }
  bool close() {
    next_ = parents_[--depth_];
    return true;
  }

  Value* outermost_items(std::size_t count) {
    if (decoder_.items_.size() < count) decoder_.items_.resize(count);
    return decoder_.items_.data();
  }
  Value* nested_items(std::size_t count) {
    auto& blocks = decoder_.blocks_;
    if (blocks.empty() || blocks.back().capacity() - blocks.back().size() < count) {
      const std::size_t previous = blocks.empty() ? 256 : blocks.back().capacity();
      blocks.emplace_back().reserve(std::max(count, std::min(2 * previous, count + allowance_)));
    }
    blocks.back().resize(blocks.back().size() + count);
    return blocks.back().data() + (blocks.back().size() - count);
  }

  Decoder& decoder_;
  Value outermost_;
  Value* next_ = &outermost_;
  std::array<Value*, std::size_t{2} * GALE_MAX_NESTING> parents_;
  std::size_t depth_ = 0;
  std::size_t allowance_;
  std::size_t max_depth_;
};

Values Decoder::decode(std::string_view bytes, std::uint32_t max_nesting) {
  if (!blocks_.empty()) {
    blocks_.erase(blocks_.begin(), blocks_.end() - 1);
    blocks_.front().clear();
  }
  Visitor visitor(*this, bytes.size(), max_nesting);
  std::size_t offset = 0;
  const bool is_long_list = bytes.size() >= list_head_size && bytes.front() == '\xdd';
  const bool parsed = is_long_list ? visitor.parse_list(bytes, offset) : visitor.parse(bytes, offset);
  if (!parsed || offset != bytes.size() || !visitor.outermost().is(GALE_LIST)) {
    throw Error("the bytes are not a msgpack array of values");
  }
  return visitor.outermost().items();
}

}  // namespace gale::wire
