// From the kernel, so nobody can guess them.
#pragma once

#include <sys/random.h>

#include <cstdint>
#include <string>

#include "os/descriptor.hpp"

namespace gale::os {

inline std::uint64_t random_bits() {
  std::uint64_t bits = 0;
  check(::getrandom(&bits, sizeof bits, 0), "getrandom");
  return bits;
}

/// 32 bytes.
inline std::string random_key() {
  std::string key(32, '\0');
  check(::getrandom(key.data(), key.size(), 0), "getrandom");
  return key;
}

}  // namespace gale::os
