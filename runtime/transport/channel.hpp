// The sending end of a logical channel from one executor to another or, when published, to all the
// executors of a bolt. Frames leave in order, and a batch only while every receiver has credit left.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <list>
#include <vector>

#include "base/clock.hpp"
#include "transport/outlet.hpp"
#include "wire/frame.hpp"

namespace gale::transport {

inline constexpr std::size_t full_batch = std::size_t{96} * 1024;
/// Views take more room than msgpack does.
inline constexpr std::size_t full_plain_batch = 2 * full_batch;
/// A channel starts with room for one batch, since nothing is known of its receiver's pace.
inline constexpr std::uint32_t first_window = 1;

class Channel {
 public:
  /// `address` is the header for its frames. A channel that closes a cycle waits for no credit.
  Channel(Outlet& outlet, const wire::Header& address, std::uint32_t receivers, bool closes_cycle,
          std::size_t full = full_batch);

  [[nodiscard]] wire::Header header(wire::Kind kind) const;

  [[nodiscard]] bool has_credit() const { return has_credit_; }
  /// The weight at which a batch should leave, so that two fit the window.
  [[nodiscard]] std::size_t batch_weight() const { return batch_weight_; }
  /// The most that `batch_weight` can be.
  [[nodiscard]] std::size_t full_weight() const { return full_weight_; }
  /// From 0 to 1.
  [[nodiscard]] double share_of_window(std::size_t weight) const {
    return static_cast<double>(std::min(weight, window_)) / static_cast<double>(window_);
  }
  /// The weight that its slowest receiver has not finished.
  [[nodiscard]] std::size_t in_flight() const { return in_flight_; }
  /// The weight that waits here for credit.
  [[nodiscard]] std::size_t parked() const { return parked_weight_; }

  /// Sends a batch or parks it. A marker needs no credit, but keeps its place in line.
  void send(wire::Buffer frame);
  /// `receiver` counts from 0 among the channel's receivers.
  void accept(std::uint32_t receiver, const wire::Credit& credit);

  /// True while it has no credit, and the wait is or last time was more than scheduling explains.
  [[nodiscard]] bool is_behind() const { return behind_; }
  /// Times the present wait for credit. Returns when to call again.
  Time time_wait(Time now);

 private:
  struct Account {
    std::size_t in_flight = 0;
    std::size_t window = first_window;
  };

  void send_parked();
  void review_accounts();

  Outlet* outlet_;
  wire::Header address_;
  std::vector<Account> accounts_;
  std::list<wire::Buffer> parked_;
  std::size_t parked_weight_ = 0;
  std::size_t in_flight_ = 0;
  std::size_t window_ = 0;  ///< The smallest.
  std::size_t batch_weight_ = 0;
  std::size_t full_weight_;
  Time waiting_since_ = never;
  bool closes_cycle_;
  bool has_credit_ = true;
  bool behind_ = false;
  bool last_wait_was_long_ = false;
};

}  // namespace gale::transport
