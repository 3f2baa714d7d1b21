// Sleeping until a descriptor is ready or a time has come.
#pragma once

#include <poll.h>

#include <span>

#include "base/clock.hpp"
#include "os/descriptor.hpp"

namespace gale::os {

/// Fills in `revents`. It may return early, as after a signal.
void wait(std::span<pollfd> descriptors, Time deadline);

inline pollfd readable(int fd) { return {fd, POLLIN, 0}; }

/// Lets any thread, or a signal handler, end another's wait.
class Doorbell {
 public:
  Doorbell();

  void ring() const;
  /// How often it rang since the last call.
  [[nodiscard]] std::uint64_t answer() const;
  [[nodiscard]] int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
};

/// Lifts the soft limit on open descriptors to the hard one: each executor needs two.
void allow_many_descriptors();

}  // namespace gale::os
