// Where the times are read that move each bolt's watermark: at its own inputs, and at those of the bolts
// before it that pass its time field on, so that time moves even while a filter lets nothing through.
#pragma once

#include <vector>

#include "topology/plan.hpp"

namespace gale::topology {

struct TimeGauge {
  std::uint32_t edge = 0;
  std::uint32_t position = 0;  ///< Of the field, in that edge's stream.
  std::uint32_t bolt = 0;      ///< Whose watermark it is for.
  std::uint32_t scale = 0;     ///< Which of that bolt's time fields it is. Each has latest times of its own.

  bool operator==(const TimeGauge&) const = default;
};

std::vector<TimeGauge> time_gauges(const Plan& plan);

}  // namespace gale::topology
