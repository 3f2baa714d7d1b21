// The pointer to a checkpoint. Writing it into the directive is what commits one.
#pragma once

#include <cstdint>
#include <string>

namespace gale::control {

struct Checkpoint {
  std::uint64_t epoch = 0;  ///< 0 if there is none.
  std::string manifest;
  std::uint64_t checksum = 0;
  bool finished = false;   ///< The input was over, and the bolts had finished.
  bool published = false;  ///< All its output and dead letters are known to be out.

  bool operator==(const Checkpoint&) const = default;
};

}  // namespace gale::control
