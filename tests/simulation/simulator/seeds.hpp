// Runs a test's body once for each seed, and names the seed of the first failure.
//
// GALE_SEED=N replays that seed alone. GALE_SEEDS=N tries N seeds in place of the test's own count.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>

namespace gale::sim {

inline void for_each_seed(std::uint64_t count, const std::function<void(std::uint64_t)>& body) {
  const char* replayed = secure_getenv("GALE_SEED");
  if (const char* wanted = secure_getenv("GALE_SEEDS")) count = std::stoull(wanted);
  const std::uint64_t first = replayed != nullptr ? std::stoull(replayed) : 1;
  const std::uint64_t last = replayed != nullptr ? first : count;
  for (std::uint64_t seed = first; seed <= last && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("replay with GALE_SEED=" + std::to_string(seed));
    body(seed);
  }
}

}  // namespace gale::sim
