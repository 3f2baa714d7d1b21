// Strings of up to 15 bytes, as most keys and words are, handled with no branch on their length.
// Lengths vary at random, so such a branch costs more than all the rest of the work on a word.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace gale::detail {

/// Memory is mapped by pages, so more bytes than a text has can be read if they stay in its first page, as
/// the C library's string functions do. AddressSanitizer could not tell that from a fault.
inline bool may_read_past([[maybe_unused]] std::string_view text, [[maybe_unused]] std::size_t bytes = 16) {
#ifdef __SANITIZE_ADDRESS__
  return false;
#else
  return !text.empty() && std::bit_cast<std::uintptr_t>(text.data()) % 4096 <= 4096 - bytes;
#endif
}

/// Hides from the optimiser where an object ends, or that a size is small: it would copy that much with a
/// slow string instruction.
template <class T>
T unbounded(T word) {
  asm("" : "+r"(word));
  return word;
}

/// The text, then zeros, and its size in the last byte.
class ShortText {
 public:
  static constexpr std::size_t longest = 15;

  explicit ShortText(std::string_view text) {
    static_assert(std::endian::native == std::endian::little);
    if (may_read_past(text)) [[likely]] {
      const char* bytes = unbounded(text.data());
      std::memcpy(&low_, bytes, 8);
      std::memcpy(&high_, bytes + 8, 8);
    } else {
      const std::array<std::uint64_t, 2> words = copy_exactly(text);
      low_ = words[0];
      high_ = words[1];
    }
    low_ &= masks[text.size()][0];
    high_ = (high_ & masks[text.size()][1]) | std::uint64_t{text.size()} << 56U;
  }

  [[nodiscard]] std::string_view text() const { return {reinterpret_cast<const char*>(this), high_ >> 56U}; }
  [[nodiscard]] std::array<std::uint64_t, 2> words() const { return {low_, high_}; }

  bool operator==(const ShortText& other) const { return ((low_ ^ other.low_) | (high_ ^ other.high_)) == 0; }

 private:
  [[gnu::noinline]] static std::array<std::uint64_t, 2> copy_exactly(std::string_view text) {
    std::array<std::uint64_t, 2> words{};
    if (!text.empty()) std::memcpy(words.data(), text.data(), text.size());
    return words;
  }

  static constexpr auto masks = [] {
    std::array<std::array<std::uint64_t, 2>, longest + 1> all{};
    for (std::size_t size = 0; size <= longest; ++size) {
      for (std::size_t i = 0; i < size; ++i) all[size][i / 8] |= std::uint64_t{0xff} << (i % 8 * 8);
    }
    return all;
  }();

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

}  // namespace gale::detail
