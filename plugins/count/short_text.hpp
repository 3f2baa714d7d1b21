// A string of up to 15 bytes in two words, which hash and compare without a loop or a pointer.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace gale::count {

class ShortText {
 public:
  static constexpr std::size_t longest = 15;

  /// Reads no byte outside `text`, with overlapping loads instead of a loop.
  explicit ShortText(std::string_view text) {
    const std::size_t size = text.size();
    const char* bytes = text.data();
    if (size > 8) {
      low_ = load<std::uint64_t>(bytes);
      high_ = load<std::uint64_t>(bytes + size - 8) >> (8 * (16 - size));
    } else if (size >= 4) {
      low_ = load<std::uint32_t>(bytes) | load<std::uint32_t>(bytes + size - 4) << (8 * (size - 4));
    } else if (size > 0) {
      low_ = load<std::uint8_t>(bytes) | load<std::uint8_t>(bytes + (size / 2)) << (8 * (size / 2)) |
             load<std::uint8_t>(bytes + size - 1) << (8 * (size - 1));
    }
    high_ |= std::uint64_t{size} << 56U;
  }

  [[nodiscard]] std::string_view text() const { return {reinterpret_cast<const char*>(this), high_ >> 56U}; }

  bool operator==(const ShortText&) const = default;
  template <class State>
  friend State AbslHashValue(State state, const ShortText& key) {
    return State::combine(std::move(state), key.low_, key.high_);
  }

 private:
  template <class Word>
  static std::uint64_t load(const char* bytes) {
    static_assert(std::endian::native == std::endian::little);
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;  ///< The size is in its last byte.
};

}  // namespace gale::count
