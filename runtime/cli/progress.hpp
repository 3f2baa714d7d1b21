// The line on a terminal that shows how a run is going.
#pragma once

#include <cstdint>

#include "base/clock.hpp"
#include "crew/tally.hpp"
#include "topology/plan.hpp"

namespace gale::cli {

/// It shows nothing unless standard error is a terminal, and is wiped when this is destroyed.
class ProgressLine {
 public:
  ProgressLine(const topology::Plan& plan, Time start);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// Redraws it if it is due. Returns when it next is.
  Time update(const crew::Tally& tally, bool stopping, Time now);

 private:
  const topology::Plan& plan_;
  Time start_;
  Time due_;
  Time drawn_at_;
  bool among_data_;  ///< Data would overwrite it, so it scrolls with the data and comes less often.
  std::uint64_t acked_ = 0;
};

}  // namespace gale::cli
