// The receiving end of all of a bolt executor's channels: its queue, and the credit that bounds it.
//
// The queue is bounded in time as well as in bytes. Each channel's window is what the executor gets
// through in a tenth of a second, shared out, so that a slow bolt has little to drain. A fast bolt in
// front of a slow one goes by the slow one's pace.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <unordered_map>

#include "base/clock.hpp"
#include "topology/layout.hpp"
#include "transport/channel.hpp"
#include "transport/outlet.hpp"
#include "wire/frame.hpp"

namespace gale::transport {

class Intake {
 public:
  Intake(const topology::Layout& layout, std::uint32_t executor, std::uint32_t incarnation, Outlet& outlet);

  /// Takes a batch or a marker.
  void push(wire::Frame frame, Time now);
  /// What came round a cycle goes first, so that the cycle empties before it takes more.
  std::optional<wire::Frame> pop();
  [[nodiscard]] bool empty() const { return forward_.empty() && returning_.empty(); }

  /// Returns the credit of the batch popped last. `windows_filled` is how many of its receivers'
  /// windows the executor has sent since the last call.
  void finish(const wire::Frame& batch, Time now, double windows_filled);

  /// The connection that a sending executor is on.
  [[nodiscard]] const topology::Connection& connection_from(std::uint32_t executor) const;

 private:
  struct Arrival {
    wire::Frame frame;
    Time time;
  };
  struct Account {
    std::size_t owed = 0;
    std::size_t window = first_window;
  };

  const topology::Layout& layout_;
  Outlet& outlet_;
  wire::Header credit_header_;
  std::unordered_map<std::uint32_t, const topology::Connection*> connections_;  ///< By component.
  std::unordered_map<std::uint32_t, Account> accounts_;                         ///< By executor.
  std::size_t senders_ = 0;
  std::deque<Arrival> forward_;
  std::deque<Arrival> returning_;
  Time turn_began_;  ///< Since when the batch in hand has been first in line.
  double recent_weight_ = 0;
  double recent_nanoseconds_ = 0;
};

}  // namespace gale::transport
