#pragma once

#include <sys/random.h>

#include <cstdint>

#include "os/descriptor.hpp"

namespace gale::os {

/// From the kernel, so nobody can guess them.
inline std::uint64_t random_bits() {
  std::uint64_t bits = 0;
  check(::getrandom(&bits, sizeof bits, 0), "getrandom");
  return bits;
}

}  // namespace gale::os
