#include "acker/watermarks.hpp"

#include <algorithm>

#include "topology/time_gauges.hpp"

namespace gale::acker {
namespace {

using Note = wire::EpochNote;

/// The nearest spouts and bolts with time, from this component up.
std::vector<std::uint32_t> sources_of(const topology::Layout& layout, std::uint32_t sender) {
  std::vector<std::uint32_t> sources;
  std::set<std::uint32_t> seen{sender};
  for (std::vector<std::uint32_t> next{sender}; !next.empty();) {
    const std::uint32_t at = next.back();
    next.pop_back();
    if (layout.plan().components[at].spout || layout.plan().components[at].time.is_kept) {
      sources.push_back(at);
      continue;
    }
    for (const topology::Connection& connection : layout.connections()) {
      if (connection.to == at && seen.insert(connection.from).second) next.push_back(connection.from);
    }
  }
  return sources;
}

Millis less(Millis time, Millis span) {
  return time == before_all_time || time == end_of_time ? time : time - span;
}

}  // namespace

Watermarks::Watermarks(const topology::Layout& layout, const checkpoint::Manifest& saved) : layout_(layout) {
  const topology::Plan& plan = layout.plan();
  std::set<std::pair<std::uint32_t, std::uint32_t>> passing;
  for (const topology::TimeGauge& gauge : time_gauges(plan)) {
    const topology::Edge& edge = plan.edges[gauge.edge];
    Clock& clock = clocks_[gauge.bolt];
    if (edge.to != gauge.bolt) {
      if (passing.emplace(edge.to, gauge.bolt).second) clock.passers += plan.components[edge.to].executors;
      continue;
    }
    for (const std::uint32_t source : sources_of(layout, edge.from))
      clock.sources.emplace(source, gauge.scale);
    if (const checkpoint::ComponentRecord* record = saved.find(plan.components[gauge.bolt].id))
      clock.time = record->time;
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
  const bool is_passed = note.type == Note::Type::times_passed;
  const auto component =
      is_passed ? static_cast<std::uint32_t>(note.bolt) : layout_.executors().at(executor).component;
  Said& said = said_.at(component);
  ++(is_passed ? said.passed_to : note.type == Note::Type::hold_back ? said.hold_backs : said.reports);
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
         said_[component].passed_to == clock.passers &&
         std::ranges::all_of(clock.sources | std::views::keys, [&](std::uint32_t source) {
           if (components[source].spout) return said_[source].reports == components[source].executors;
           return !clocks_.contains(source) || said_[source].hold_backs == components[source].executors;
         });
}

void Watermarks::advance(const topology::TimePlan& time, Clock& clock) const {
  const Millis lateness = std::chrono::ceil<std::chrono::milliseconds>(time.lateness).count();
  // What an earlier bolt still holds will come out with old times, whatever it has emitted so far.
  for (const auto& [source, scale] : clock.sources) {
    const auto earlier = clocks_.find(source);
    const auto track = clock.tracks.find(
        wire::on_scale(wire::origin_of(layout_.plan().components[source].first_task, 0), scale));
    if (earlier == clocks_.end() || track == clock.tracks.end()) continue;
    track->second.held = less(earlier->second.time.watermark, earlier->second.hold_back);
  }
  // With every origin idle or closed, time goes as far as any has taken it, and no further.
  for (const auto& [origin, track] : clock.tracks)
    clock.time.farthest = std::max(clock.time.farthest, std::min(less(track.latest, lateness), track.held));
  Millis least = clock.time.farthest;
  clock.is_caught_up = clock.is_idle = true;
  std::map<std::uint64_t, Track> open;
  const auto consider = [&](std::uint64_t origin, bool is_caught_up, bool has_emitted = false) {
    Track track = clock.tracks[origin];
    const bool was_silent = !std::exchange(track.heard, false) && !has_emitted && is_caught_up;
    track.silence = was_silent ? track.silence + ran_for_ : 0s;
    open[origin] = track;
    clock.is_caught_up &= is_caught_up;
    if (was_silent && track.silence >= time.idle) return true;
    clock.is_idle = false;
    least = std::min(least, less(track.latest, lateness));
    return false;
  };

  for (std::uint32_t scale = 0; scale < time.fields.size(); ++scale) {
    const std::uint64_t unknown = wire::on_scale(wire::unknown_origin, scale);
    if (clock.tracks.contains(unknown)) consider(unknown, true);
  }
  for (const auto& [source, scale] : clock.sources) {
    for (const wire::OpenPartition& partition : said_[source].partitions)
      consider(wire::on_scale(partition.origin, scale), partition.caught_up != 0, partition.has_emitted != 0);
    const topology::ComponentPlan& bolt = layout_.plan().components[source];
    if (bolt.spout) continue;
    const auto earlier = clocks_.find(source);
    const bool is_idle = consider(wire::on_scale(wire::origin_of(bolt.first_task, 0), scale),
                                  earlier == clocks_.end() || earlier->second.is_caught_up);
    if (earlier == clocks_.end() || (is_idle && earlier->second.is_idle)) continue;
    clock.is_idle = false;
    least = std::min(least, less(earlier->second.time.watermark, earlier->second.hold_back));
  }
  clock.tracks = std::move(open);
  clock.time.watermark = std::max(clock.time.watermark, least);
}

}  // namespace gale::acker
