// The one seam through which executors and ackers send.
#pragma once

#include "wire/buffer.hpp"

namespace gale::transport {

class Outlet {
 public:
  virtual ~Outlet() = default;

  // Any thread. Neither blocks. A frame that cannot be delivered raises the incarnation in the end.

  /// To the executor that the header names, or to the subscribers of its topic.
  virtual void send(wire::Buffer frame) = 0;
  virtual void send_to_acker(std::uint32_t acker, wire::Buffer frame) = 0;
};

}  // namespace gale::transport
