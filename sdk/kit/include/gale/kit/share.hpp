// Which part of a numbered input, such as a file's bytes, is one task's. Plain data.
//
// The input is dealt out in stripes, and a record belongs to the stripe that holds its first byte.
// Nothing depends on its size or on other inputs, so tasks agree without talking.
#pragma once

#include <compare>
#include <cstdint>

namespace gale::kit {

struct Share {
  std::uint32_t rank = 0;  ///< The first stripe that is this task's. Rank 0 reads what cannot be divided.
  std::uint32_t tasks = 1;
  std::uint64_t stripe_bytes = std::uint64_t{1} << 20U;

  /// `file` is any number that all tasks have for the file; it decides who comes first.
  static Share of(std::uint64_t file, std::uint32_t task, std::uint32_t tasks) {
    const std::uint64_t mixed = (file * 0x9E3779B97F4A7C15) >> 32U;
    return {static_cast<std::uint32_t>((mixed + task) % tasks), tasks};
  }

  [[nodiscard]] bool owns(std::uint64_t offset) const { return offset / stripe_bytes % tasks == rank; }
  /// The least offset from `offset` on that is this task's.
  [[nodiscard]] std::uint64_t next_own(std::uint64_t offset) const {
    const std::uint64_t stripe = offset / stripe_bytes;
    const std::uint64_t ahead = (rank + tasks - (stripe % tasks)) % tasks;
    return ahead == 0 ? offset : (stripe + ahead) * stripe_bytes;
  }
  [[nodiscard]] std::uint64_t stripe_end(std::uint64_t offset) const {
    return ((offset / stripe_bytes) + 1) * stripe_bytes;
  }

  friend auto operator<=>(const Share&, const Share&) = default;
};

}  // namespace gale::kit
