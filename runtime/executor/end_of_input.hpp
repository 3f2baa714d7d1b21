// Decides from a bolt executor's markers when to flush, conclude (finish or stop) and end.
//
// Outside a cycle, it concludes once every channel has ended. Within one, tuples may still circle, so
// the members pass `round` markers in step. Each carries for how many rounds its sender, and all that
// it heard from, did nothing. Every member is within `cycle_size` hops, so a count above that proves
// a round in which all were idle and nothing was on its way. A second count does the same for
// "idle and concluded", since what concluding emits may circle too.
#pragma once

#include <cstdint>
#include <map>

#include "topology/layout.hpp"
#include "wire/frame.hpp"

namespace gale::executor {

class EndOfInput {
 public:
  enum class Action : std::uint8_t { wait, conclude, send_round, end };

  EndOfInput(const topology::Layout& layout, std::uint32_t component);

  void accept(const topology::Connection& from, const wire::Marker& marker);

  /// How many channels lead here, less those that close a cycle.
  [[nodiscard]] std::size_t forward_channels() const { return forward_channels_; }
  /// Whether all the spouts upstream are only waiting for their trees.
  [[nodiscard]] bool is_draining() const { return drains_ == forward_channels_; }
  /// Whether the input is over, rather than stopped.
  [[nodiscard]] bool is_complete() const { return complete_; }

  /// For an executor with nothing queued or held. The counts are its totals so far.
  Action next(std::uint64_t executed, std::uint64_t emitted);
  /// What to send for `send_round`.
  [[nodiscard]] const wire::Marker& round() const { return sent_; }

 private:
  struct Heard {
    std::size_t markers = 0;
    std::uint32_t quiet_rounds = ~0U;
    std::uint32_t concluded_rounds = ~0U;
  };

  Action conclude(std::uint64_t executed);

  std::uint32_t cycle_size_;
  std::size_t cycle_channels_ = 0;
  std::size_t forward_channels_ = 0;
  std::size_t drains_ = 0;
  std::size_t awaited_ends_ = 0;
  bool complete_ = true;
  bool cycle_has_ended_ = false;
  std::uint64_t concluded_at_ = ~std::uint64_t{0};  ///< The count of executed inputs.
  std::uint64_t activity_ = ~std::uint64_t{0};      ///< Executed and emitted, at the last round.
  wire::Marker sent_{.type = wire::Marker::Type::round};
  std::map<std::uint32_t, Heard> heard_;  ///< By round.
};

}  // namespace gale::executor
