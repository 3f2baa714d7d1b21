// Finds words 64 bytes at a time, as bits, since a branch per byte would be mispredicted per word.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <gale/detail/instructions.hpp>
#include <gale/detail/short_text.hpp>
#include <string_view>

namespace gale::split {

inline constexpr std::size_t block_size = 64;

template <std::size_t Size>
struct Vector {
  using Bytes [[gnu::vector_size(Size)]] = unsigned char;
  using Matches [[gnu::vector_size(Size)]] = char;
};

// A bit for each byte that matched.
#ifdef __x86_64__
inline std::uint64_t bits_of(const Vector<16>::Matches& matches) {
  return __builtin_ia32_pmovmskb128(matches);
}
[[gnu::target("avx2")]] inline std::uint64_t bits_of(const Vector<32>::Matches& matches) {
  return static_cast<std::uint32_t>(__builtin_ia32_pmovmskb256(matches));
}
#else
inline std::uint64_t bits_of(const Vector<16>::Matches& matches) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < sizeof matches; ++i) bits |= (matches[i] & std::uint64_t{1}) << i;
  return bits;
}
#endif

/// A bit for each byte of the block that is not ASCII white space.
template <std::size_t Size>
std::uint64_t letters_of(const char* block) {
  std::uint64_t spaces = 0;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < block_size; at += Size) {
    typename Vector<Size>::Bytes bytes;
    std::memcpy(&bytes, block + at, Size);
    spaces |= bits_of(reinterpret_cast<Vector<Size>::Matches>((bytes == ' ') | (bytes - '\t' <= '\r' - '\t')))
              << at;
  }
  return ~spaces;
}

template <std::size_t Size, class Visit>
void for_each_word(detail::VectorSize<Size> /*size*/, std::string_view text, Visit visit) {
  std::size_t start = 0;
  std::uint64_t in_word = 0;  // 1 if the last block ended within the word at `start`.
  for (std::size_t at = 0; at <= text.size(); at += block_size) {
    const std::size_t left = text.size() - at;
    const char* block = detail::unbounded(text.data() + at);
    std::array<char, block_size> padded;
    if (!detail::may_read_past({block, left}, block_size) && left < block_size) [[unlikely]] {
      std::ranges::fill(std::ranges::copy(text.substr(at), padded.begin()).out, padded.end(), ' ');
      block = padded.data();
    }
    const std::uint64_t past_end = std::uint64_t{left < block_size} * ~std::uint64_t{0}
                                   << (left % block_size);
    const std::uint64_t letters = letters_of<Size>(block) & ~past_end;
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
