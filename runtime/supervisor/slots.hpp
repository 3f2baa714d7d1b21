// A supervisor's slots. One that this host cannot use is withdrawn for a while, so that its work goes to
// another rather than failing. One thread.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "os/descriptor.hpp"

namespace gale::supervisor {

class Slots {
 public:
  /// Throws a UsageError if another supervisor has one of them.
  Slots(std::string address, const std::vector<std::uint32_t>& ports);

  /// Throws a std::system_error if some process listens on one of the slot's ports.
  void check(std::uint32_t port) const;
  /// For longer each time.
  void withdraw(std::uint32_t port, Time now);
  /// Offers again those whose time is over, if their ports are free. Returns when to call it next.
  Time review(Time now);
  [[nodiscard]] std::vector<std::uint32_t> offered() const;

 private:
  struct Slot {
    os::Descriptor claim;
    Time back_at = never;  ///< Never while it is offered.
    std::uint32_t withdrawals = 0;
  };

  std::string address_;
  std::map<std::uint32_t, Slot> slots_;
};

}  // namespace gale::supervisor
