// Finds an entry's number by its key's hash: open addressing with linear probing. A slot has the hash
// beside the number, so probing and growing touch no entry.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace gale::detail {

class KeyIndex {
 public:
  static constexpr std::uint32_t none = ~0U;

  /// The number with this hash for which `is_wanted` holds, or `none`.
  template <class IsWanted>
  [[nodiscard]] std::uint32_t find(std::uint32_t hash, IsWanted is_wanted) const {
    for (std::size_t at = home_of(hash);; at = after(at)) {
      const Slot slot = slots_[at];
      if (slot.number == none || (slot.hash == hash && is_wanted(slot.number))) return slot.number;
    }
  }

  void prefetch(std::uint32_t hash) const { __builtin_prefetch(&slots_[home_of(hash)]); }
  /// What `find` will most likely give, or any number or `none`. It takes no branch.
  [[nodiscard]] std::uint32_t guess(std::uint32_t hash) const {
    const std::size_t home = home_of(hash);
    return slots_[(home + (slots_[home].hash != hash ? 1 : 0)) & mask_].number;
  }

  void add(std::uint32_t hash, std::uint32_t number) {
    // A small index is kept emptier, since there a collision costs more than the memory does.
    std::size_t eighths = slots_.size() < (1U << 20U) ? 3 : 6;
    if (slots_.size() < (1U << 11U)) eighths = 1;
    if (++count_ > slots_.size() / 8 * eighths && shift_ > 0) grow();
    place({hash, number});
  }

  void remove(std::uint32_t hash, std::uint32_t number) {
    std::size_t gap = home_of(hash);
    while (slots_[gap].number != number) gap = after(gap);
    // Whatever was pushed past the gap moves back into it.
    for (std::size_t at = after(gap); slots_[at].number != none; at = after(at)) {
      if (((at - home_of(slots_[at].hash)) & mask_) >= ((at - gap) & mask_))
        slots_[std::exchange(gap, at)] = slots_[at];
    }
    slots_[gap] = {};
    --count_;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = none;
  };

  [[nodiscard]] std::size_t home_of(std::uint32_t hash) const { return hash >> shift_; }
  [[nodiscard]] std::size_t after(std::size_t at) const { return (at + 1) & mask_; }

  void place(Slot slot) {
    std::size_t at = home_of(slot.hash);
    while (slots_[at].number != none) at = after(at);
    slots_[at] = slot;
  }

  /// In a large index, finding the page would cost as much as reading the slot.
  void prefer_huge_pages() {
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    void* start = slots_.data();
    std::size_t size = slots_.capacity() * sizeof(Slot);
    if (std::align(huge_page, huge_page, start, size) != nullptr)
      ::madvise(start, size - (size % huge_page), MADV_HUGEPAGE);
  }

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, {});
    slots_.reserve(2 * old.size());
    prefer_huge_pages();
    slots_.resize(2 * old.size());
    mask_ = slots_.size() - 1;
    --shift_;
    for (const Slot slot : old) {
      if (slot.number != none) place(slot);
    }
  }

  std::vector<Slot> slots_{16};
  std::size_t mask_ = 15;
  std::uint32_t shift_ = 28;
  std::size_t count_ = 0;
};

}  // namespace gale::detail
