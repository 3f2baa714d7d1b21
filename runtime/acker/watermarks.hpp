// Works out the watermark of each bolt that keeps event time, once in an epoch.
//
// An *origin* is something whose tuples are in order, give or take the lateness: a spout task's file or
// partition, or an earlier bolt that keeps time. A checkpoint drains the topology. So by the time a bolt
// has all its markers, its tasks have between them seen all that each origin has emitted, and nothing
// more, by whatever paths it came and wherever its time was parsed. The watermark is the least of the
// origins' latest times, less the lateness, over those that are open and not idle.
#pragma once

#include <map>
#include <set>

#include "checkpoint/manifest.hpp"
#include "topology/layout.hpp"
#include "wire/frame.hpp"

namespace gale::acker {

class Watermarks {
 public:
  Watermarks(const topology::Layout& layout, const checkpoint::Manifest& saved);

  /// `ran_for` is how long tuples have flowed since the last epoch. With the spouts at rest, time stands
  /// still.
  void begin(Duration ran_for, wire::Ending ending, bool spouts_rest);
  /// Takes `partitions`, `times`, `times_passed` or `hold_back`.
  void take(std::uint32_t executor, const wire::EpochNote& note, wire::Reader body);
  /// The bolts whose watermark for this epoch has become known since the last call.
  std::vector<std::uint32_t> take_ready();

  /// `before_all_time` if it has none.
  [[nodiscard]] checkpoint::TimeRecord of(std::uint32_t component) const;

 private:
  struct Track {
    Millis latest = before_all_time;
    Duration silence{0};        ///< While it was caught up.
    bool heard = false;         ///< In this epoch.
    Millis held = end_of_time;  ///< An earlier bolt may still emit times from here on.
  };

  struct Clock {
    /// The spouts, and bolts with time, that feed it, each with the scale that it does so on.
    std::set<std::pair<std::uint32_t, std::uint32_t>> sources;
    std::uint32_t passers = 0;  ///< The executors that send it `times_passed`.
    std::map<std::uint64_t, Track> tracks;
    checkpoint::TimeRecord time;
    Millis hold_back = 0;
    bool is_known = false;
    bool is_caught_up = false;
    bool is_idle = false;
  };

  /// What one component's executors have said in this epoch.
  struct Said {
    std::uint32_t reports = 0;
    std::uint32_t hold_backs = 0;
    std::uint32_t passed_to = 0;
    std::vector<wire::OpenPartition> partitions;
  };

  [[nodiscard]] bool has_heard_all(std::uint32_t component, const Clock& clock) const;
  void advance(const topology::TimePlan& time, Clock& clock) const;

  const topology::Layout& layout_;
  std::map<std::uint32_t, Clock> clocks_;
  std::vector<Said> said_;
  Duration ran_for_{0};
  wire::Ending ending_ = wire::Ending::none;
  bool spouts_rest_ = false;
};

}  // namespace gale::acker
