// Looks for kinds of bytes in a text, 16 at a time. Any thread.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace gale::kit {

/// Comparing it with a byte compares each of its own.
using Sixteen [[gnu::vector_size(16)]] = unsigned char;

template <class Word>
Word word_at(std::string_view text, std::size_t place) {
  Word word{};
  std::memcpy(&word, text.data() + place, sizeof word);
  return word;
}

/// All the bytes of a text of 1 to 16, some of them several times, and no others.
inline Sixteen spread(std::string_view text) {
  using Halves [[gnu::vector_size(16)]] = std::uint64_t;
  const std::size_t size = text.size();
  if (size >= 8)
    return std::bit_cast<Sixteen>(
        Halves{word_at<std::uint64_t>(text, 0), word_at<std::uint64_t>(text, size - 8)});
  const auto byte = [&](std::size_t place) { return std::uint64_t{word_at<std::uint8_t>(text, place)}; };
  const std::uint64_t word =
      size >= 4
          ? word_at<std::uint32_t>(text, 0) | (std::uint64_t{word_at<std::uint32_t>(text, size - 4)} << 32U)
          : (byte(0) * 0x010101010101) | (byte(size / 2) << 48U) | (byte(size - 1) << 56U);
  return std::bit_cast<Sixteen>(Halves{word, word});
}

/// Whether `matches(Sixteen)`, a comparison, holds for any byte.
template <class Matches>
[[gnu::always_inline]] inline bool has_byte(std::string_view text, Matches matches) {
  if (text.empty()) return false;
  auto found = matches(text.size() <= 16 ? spread(text) : word_at<Sixteen>(text, text.size() - 16));
  for (std::size_t at = 0; at + 16 < text.size(); at += 16) found |= matches(word_at<Sixteen>(text, at));
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(found);
  return (halves[0] | halves[1]) != 0;
}

}  // namespace gale::kit
