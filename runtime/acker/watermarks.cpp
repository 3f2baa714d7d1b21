#include "acker/watermarks.hpp"

#include <algorithm>
#include <set>

namespace gale::acker {
namespace {

using Note = wire::EpochNote;

std::vector<std::uint32_t> sources_of(const topology::Layout& layout, std::uint32_t bolt) {
  std::vector<std::uint32_t> sources;
  std::set<std::uint32_t> seen;
  for (std::vector<std::uint32_t> next{bolt}; !next.empty();) {
    const std::uint32_t to = next.back();
    next.pop_back();
    for (const topology::Connection& connection : layout.connections()) {
      if (connection.to != to || !seen.insert(connection.from).second) continue;
      const topology::ComponentPlan& from = layout.plan().components[connection.from];
      (from.spout || from.time.is_kept ? sources : next).push_back(connection.from);
    }
  }
  return sources;
}

Millis less(Millis time, Millis span) {
  return time == before_all_time || time == end_of_time ? time : time - span;
}

}  // namespace

Watermarks::Watermarks(const topology::Layout& layout, const checkpoint::Manifest& saved) : layout_(layout) {
  for (std::uint32_t index = 0; index < layout.plan().components.size(); ++index) {
    const topology::ComponentPlan& bolt = layout.plan().components[index];
    if (bolt.time.fields.empty()) continue;
    const checkpoint::ComponentRecord* record = saved.find(bolt.id);
    clocks_[index] = {.sources = sources_of(layout, index),
                      .time = record != nullptr ? record->time : checkpoint::TimeRecord{}};
  }
}

void Watermarks::begin(Duration ran_for, wire::Ending ending, bool spouts_rest) {
  ran_for_ = ran_for;
  ending_ = ending;
  spouts_rest_ = spouts_rest;
  said_.assign(clocks_.empty() ? 0 : layout_.plan().components.size(), {});
  for (auto& [component, clock] : clocks_) clock.is_known = false;
}

void Watermarks::take(std::uint32_t executor, const Note& note, wire::Reader body) {
  const std::uint32_t component = layout_.executors().at(executor).component;
  Said& said = said_.at(component);
  ++(note.type == Note::Type::hold_back ? said.hold_backs : said.reports);
  if (note.type == Note::Type::partitions) {
    while (!body.rest().empty()) said.partitions.push_back(body.get<wire::OpenPartition>());
    return;
  }
  Clock& clock = clocks_.at(component);
  clock.hold_back = std::max(clock.hold_back, note.time);
  while (!body.rest().empty()) {
    const auto [origin, time] = body.get<wire::LatestTime>();
    Track& track = clock.tracks[origin];
    track = {.latest = std::max(track.latest, time), .heard = true};
  }
}

std::vector<std::uint32_t> Watermarks::take_ready() {
  std::vector<std::uint32_t> ready;
  for (auto& [component, clock] : clocks_) {
    if (clock.is_known || !has_heard_all(component, clock)) continue;
    if (!spouts_rest_) advance(layout_.plan().components[component].time, clock);
    if (ending_ == wire::Ending::complete) clock.time.watermark = end_of_time;
    clock.is_known = true;
    ready.push_back(component);
  }
  return ready;
}

checkpoint::TimeRecord Watermarks::of(std::uint32_t component) const {
  const auto clock = clocks_.find(component);
  return clock != clocks_.end() ? clock->second.time : checkpoint::TimeRecord{};
}

bool Watermarks::has_heard_all(std::uint32_t component, const Clock& clock) const {
  const auto& components = layout_.plan().components;
  return said_[component].reports == components[component].executors &&
         std::ranges::all_of(clock.sources, [&](std::uint32_t source) {
           if (components[source].spout) return said_[source].reports == components[source].executors;
           return !clocks_.contains(source) || said_[source].hold_backs == components[source].executors;
         });
}

void Watermarks::advance(const topology::TimePlan& time, Clock& clock) const {
  const Millis lateness = std::chrono::ceil<std::chrono::milliseconds>(time.lateness).count();
  // What an earlier bolt still holds will come out with old times, whatever it has emitted so far.
  for (const auto& [source, earlier] : clocks_) {
    const auto track = clock.tracks.find(wire::origin_of(layout_.plan().components[source].first_task, 0));
    if (track != clock.tracks.end()) track->second.held = less(earlier.time.watermark, earlier.hold_back);
  }
  // With every origin idle or closed, time goes as far as any has taken it, and no further.
  for (const auto& [origin, track] : clock.tracks)
    clock.time.farthest = std::max(clock.time.farthest, std::min(less(track.latest, lateness), track.held));
  Millis least = clock.time.farthest;
  clock.is_caught_up = clock.is_idle = true;
  std::map<std::uint64_t, Track> open;
  const auto consider = [&](std::uint64_t origin, bool is_caught_up) {
    Track track = clock.tracks[origin];
    const bool was_silent = !std::exchange(track.heard, false) && is_caught_up;
    track.silence = was_silent ? track.silence + ran_for_ : 0s;
    open[origin] = track;
    clock.is_caught_up &= is_caught_up;
    if (was_silent && track.silence >= time.idle) return true;
    clock.is_idle = false;
    least = std::min(least, less(track.latest, lateness));
    return false;
  };

  if (clock.tracks.contains(wire::unknown_origin)) consider(wire::unknown_origin, true);
  for (const std::uint32_t source : clock.sources) {
    for (const wire::OpenPartition& partition : said_[source].partitions)
      consider(partition.origin, partition.caught_up != 0);
    const topology::ComponentPlan& bolt = layout_.plan().components[source];
    if (bolt.spout) continue;
    const auto earlier = clocks_.find(source);
    const bool is_idle = consider(wire::origin_of(bolt.first_task, 0),
                                  earlier == clocks_.end() || earlier->second.is_caught_up);
    if (earlier == clocks_.end() || (is_idle && earlier->second.is_idle)) continue;
    clock.is_idle = false;
    least = std::min(least, less(earlier->second.time.watermark, earlier->second.hold_back));
  }
  clock.tracks = std::move(open);
  clock.time.watermark = std::max(clock.time.watermark, least);
}

}  // namespace gale::acker
