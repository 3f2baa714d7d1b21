// One input of a bolt, copied out of its batch to be settled or executed later.
#pragma once

#include <cstdint>
#include <gale/data.hpp>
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
  wire::Buffer tuple;      ///< A msgpack array.
  bool owed = false;       ///< The epoch that is closing waits for it.
  bool entangled = false;  ///< Something that came of it has left, and cannot be taken back.
  Data replayed;           ///< Its record, if it is a dead letter's replay.

  [[nodiscard]] std::uint64_t edge() const { return wire::edges_of(seed, task, row, row + 1); }
};

}  // namespace gale::executor
