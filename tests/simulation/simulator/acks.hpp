// Reads a frame for an acker.
#pragma once

#include <vector>

#include "wire/frame.hpp"

namespace gale::sim {

/// A range is given row by row.
inline std::vector<wire::Ack> acks_in(const wire::Frame& frame) {
  std::vector<wire::Ack> acks;
  for (wire::Reader body = wire::body_of(frame); !body.rest().empty();) {
    if (wire::Reader(body).get<wire::Root>() != 0) {
      acks.push_back(body.get<wire::Ack>());
      continue;
    }
    const auto range = body.get<wire::AckRange>();
    for (std::uint32_t i = 0, row = range.first_row; i < range.rows; ++i, ++row)
      acks.push_back({range.first_root + i, wire::edges_of(range.edge_source, 0, row, row + 1)});
  }
  return acks;
}

}  // namespace gale::sim
