// Seeded choices for tests: one seed gives the same ones with any standard library.
#pragma once

#include <cstdint>
#include <iterator>
#include <random>

#include "base/clock.hpp"

namespace gale::sim {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  std::uint32_t below(std::size_t bound) { return static_cast<std::uint32_t>(bits() % bound); }
  /// Both ends included.
  std::uint32_t between(std::uint32_t least, std::uint32_t most) { return least + below(most - least + 1); }
  bool one_in(std::uint32_t times) { return below(times) == 0; }
  Duration up_to(Duration most) { return Duration(1 + (bits() % most.count())); }

  template <class Items>
  auto pick(const Items& items) {
    return items[below(std::size(items))];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace gale::sim
