// One input of a bolt, copied out of its batch to be settled or executed later.
#pragma once

#include <cstdint>
#include <vector>

#include "wire/batch.hpp"

namespace gale::executor {

struct KeptInput {
  std::uint32_t task = 0;
  wire::Origin origin;
  std::uint64_t seed = 0;  ///< With `row`, what its edge id derives from.
  std::uint32_t row = 0;
  std::uint32_t attempts = 0;  ///< At this task. Only an untracked input is tried again here.
  std::vector<wire::Root> roots;
  wire::Buffer tuple;  ///< A msgpack array.

  [[nodiscard]] std::uint64_t edge() const { return wire::edges_of(seed, task, row, row + 1); }
};

}  // namespace gale::executor
