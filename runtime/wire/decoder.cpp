#include <algorithm>
#include <array>
#include <msgpack/unpack.hpp>
// msgpack-cxx 4.1 needs this order.
#include <msgpack/null_visitor.hpp>

#include "base/error.hpp"
#include "wire/codec.hpp"

namespace gale::wire {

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

[[gnu::flatten]] Values Decoder::decode(std::string_view bytes, std::uint32_t max_nesting) {
  if (!blocks_.empty()) {
    blocks_.erase(blocks_.begin(), blocks_.end() - 1);
    blocks_.front().clear();
  }
  Visitor visitor(*this, bytes.size(), max_nesting);
  std::size_t offset = 0;
  const bool parsed = msgpack::parse(bytes.data(), bytes.size(), offset, visitor);
  if (!parsed || offset != bytes.size() || !visitor.outermost().is(GALE_LIST)) {
    throw Error("the bytes are not a msgpack array of values");
  }
  return visitor.outermost().items();
}

}  // namespace gale::wire
