#include "os/wait.hpp"

#include <sys/eventfd.h>
#include <sys/resource.h>

namespace gale::os {

void wait(std::span<pollfd> descriptors, Time deadline) {
  const Time now = SteadyClock().now();
  const Duration left = std::max(deadline, now) - now;
  const timespec timeout{left / 1s, (left % 1s).count()};
  for (pollfd& descriptor : descriptors) descriptor.revents = 0;
  const int ready =
      ::ppoll(descriptors.data(), descriptors.size(), deadline == never ? nullptr : &timeout, nullptr);
  if (ready < 0 && errno != EINTR) check(ready, "ppoll");
}

Doorbell::Doorbell() : event_(check(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd")) {}

void Doorbell::ring() const { ::eventfd_write(event_.get(), 1); }

std::uint64_t Doorbell::answer() const {
  eventfd_t rings = 0;
  ::eventfd_read(event_.get(), &rings);
  return rings;
}

void allow_many_descriptors() {
  rlimit limit{};
  check(::getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
  limit.rlim_cur = limit.rlim_max;
  check(::setrlimit(RLIMIT_NOFILE, &limit), "setrlimit");
}

}  // namespace gale::os
