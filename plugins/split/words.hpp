// Finds words 64 bytes at a time, as bits, since a branch per byte would be mispredicted per word.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace gale::split {

inline constexpr std::size_t block_size = 64;

using Bytes = unsigned char __attribute__((vector_size(16)));
using Matches = signed char __attribute__((vector_size(16)));

/// A bit for each byte that matched. Multiplying gathers one bit of each byte into the top one.
inline std::uint64_t bits_of(Matches matches) {
  const auto gather = [](std::uint64_t half) {
    return (half & 0x8040201008040201) * 0x0101010101010101 >> 56U;
  };
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(matches);
  return gather(halves[0]) | gather(halves[1]) << 8U;
}

/// A bit for each byte of the block that is not ASCII white space.
inline std::uint64_t letters_of(const char* block) {
  std::uint64_t spaces = 0;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < block_size; at += sizeof(Bytes)) {
    Bytes bytes;
    std::memcpy(&bytes, block + at, sizeof bytes);
    spaces |= bits_of(bytes == ' ' || bytes - '\t' <= '\r' - '\t') << at;
  }
  return ~spaces;
}

template <class Visit>
void for_each_word(std::string_view text, Visit visit) {
  std::size_t start = 0;
  std::uint64_t in_word = 0;  // 1 if the last block ended within the word at `start`.
  for (std::size_t at = 0; at <= text.size(); at += block_size) {
    std::uint64_t letters = 0;
    const std::size_t left = text.size() - at;
    if (left >= block_size) {
      letters = letters_of(text.data() + at);
    } else if (left > 0) {
      std::array<char, block_size> padded{};
      std::memcpy(padded.data(), text.data() + at, left);
      letters = letters_of(padded.data()) & ~(~std::uint64_t{0} << left);
    }
    const std::uint64_t after_letters = letters << 1U | in_word;
    std::uint64_t starts = letters & ~after_letters;
    for (std::uint64_t ends = ~letters & after_letters; ends != 0; ends &= ends - 1) {
      // All but the block's first word start in it, and that one does unless it was carried in.
      start = in_word != 0 ? start : at + std::countr_zero(starts);
      starts &= starts - 1 + in_word;
      in_word = 0;
      visit(std::string_view(text.data() + start, at + std::countr_zero(ends) - start));
    }
    if (starts != 0) start = at + std::countr_zero(starts);
    in_word = letters >> 63U;
  }
}

}  // namespace gale::split
