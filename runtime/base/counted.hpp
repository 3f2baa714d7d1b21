#pragma once

#include <fmt/core.h>

#include <string>

namespace gale {

/// "1 worker", "2 workers"
inline std::string counted(std::size_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace gale
