#include "routing/router.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"
#include "routing/groupings.hpp"

namespace gale::routing {
namespace {

using topology::GroupingType;

/// What one executor may have on its way round a cycle, shared among the receivers.
constexpr std::size_t cycle_budget = std::size_t{64} << 20U;

void add_row(Outbox& outbox, Lane& lane, wire::Origin origin, wire::Roots roots, Values tuple,
             std::size_t bound) {
  outbox.add(
      lane, origin, {1, static_cast<std::uint32_t>(tuple.size()), bound},
      [roots](auto note) { note(wire::Descent::of(roots), 1); }, [tuple](auto put) { put(tuple); });
}

}  // namespace

Router::Router(const topology::Layout& layout, std::uint32_t executor, Outbox& outbox,
               const Choosers& choosers)
    : layout_(layout),
      component_(layout.component_of(layout.executors()[executor].first_task)),
      outbox_(outbox) {
  for (const topology::StreamPlan& stream : component_.streams) streams_.push_back({stream.fields.size()});
  for (const topology::Connection& connection : layout.connections()) {
    if (connection.from != layout.executors()[executor].component) continue;
    for (const std::uint32_t edge : connection.edges) add_route(edge, connection, executor, choosers);
  }
}

void Router::add_route(std::uint32_t edge, const topology::Connection& connection, std::uint32_t executor,
                       const Choosers& choosers) {
  const topology::Edge& plan = layout_.plan().edges[edge];
  Stream& stream = streams_[plan.stream];
  Route& route =
      stream.routes.emplace_back(static_cast<std::uint16_t>(edge), plan.grouping, connection.closes_cycle,
                                 Dealer(outbox_, executor, component_.executors));
  stream.simple = (stream.simple || stream.routes.size() == 1) && !connection.closes_cycle &&
                  (picks_one(plan.grouping) || connection.published);

  const std::span<Lane> lanes = outbox_.lanes(connection);
  const bool only_local =
      plan.grouping == GroupingType::local_or_shuffle && std::ranges::any_of(lanes, &Lane::local);
  for (Lane& lane : plan.grouping == GroupingType::global ? lanes.first(1) : lanes) {
    if (lane.local || !only_local) route.lanes.push_back(&lane);
  }
  if (plan.grouping == GroupingType::fields || plan.grouping == GroupingType::partial_key)
    route.key = plan.key;
  if (plan.grouping == GroupingType::partial_key) route.uses.resize(route.lanes.size());
  if (plan.grouping == GroupingType::custom) route.chooser = choosers.at(edge).get();
}

[[gnu::flatten]] bool Router::emit(std::uint32_t source_task, const gale_emit& emit, wire::Roots roots) {
  check_shape(emit);
  Stream& stream = streams_[emit.stream];
  if (!stream.simple || emit.direct_task != 0 || (emit.flags & GALE_EMIT_TARGETS) != 0) [[unlikely]] {
    if ((emit.flags & GALE_EMIT_TARGETS) != 0) targets_.clear();
    bool reached = false;
    for (std::uint32_t row = 0; row < emit.rows; ++row) {
      reached |= emit_to_many(source_task, emit, values_of(emit, row), roots);
    }
    return reached;
  }

  const auto source = static_cast<std::uint16_t>(source_task);
  if (emit.rows == 1) {
    const std::size_t bound = wire::packed_bound(values_of(emit));
    for (Route& route : stream.routes) {
      Lane& lane = pick(route, values_of(emit));
      add_row(outbox_, lane, {route.edge, source}, roots, values_of(emit), bound);
      route.note_use(lane);
    }
    return true;
  }
  for (std::uint32_t first = 0; first < emit.rows;) {
    Stretch some{first, first, wire::Descent::of(roots)};
    std::size_t bound = 0;
    while (some.end < emit.rows && bound < 8192) bound += wire::packed_bound(values_of(emit, some.end++));
    sort_rows(outbox_, stream.routes, {source, values_of(emit).data(), emit.width, {&some, 1}, bound});
    first = some.end;
  }
  return emit.rows > 0;
}

[[gnu::noinline]] bool Router::emit_to_many(std::uint32_t source_task, const gale_emit& emit, Values tuple,
                                            wire::Roots roots) {
  const std::size_t bound = wire::packed_bound(tuple);
  chosen_.clear();
  for (Route& route : streams_[emit.stream].routes) choose(route, source_task, emit.direct_task, tuple);
  for (const auto& [route, lane] : chosen_) {
    if (route->closes_cycle && lane->channel->in_flight() > cycle_budget / lane->channels) {
      throw Error("the cycle from '{}' back to '{}' is past its limit of 64 MiB waiting", component_.id,
                  receiver_of(*route));
    }
  }

  if (emit.direct_task != 0 && chosen_.empty() && !streams_[emit.stream].routes.empty() &&
      !std::exchange(warned_of_direct_, true)) {
    log::warning("{} emitted to task {}, which does not subscribe, so nobody gets the tuple",
                 layout_.task_name(source_task), emit.direct_task);
  }

  const bool list_targets = (emit.flags & GALE_EMIT_TARGETS) != 0;
  for (const auto& [route, lane] : chosen_) {
    add_row(outbox_, *lane, {route->edge, static_cast<std::uint16_t>(source_task)}, roots, tuple, bound);
    for (std::uint32_t i = 0; list_targets && i < lane->tasks; ++i) targets_.push_back(lane->first_task + i);
  }
  return !chosen_.empty();
}

void Router::choose(Route& route, std::uint32_t source_task, std::uint32_t direct_task, Values tuple) {
  const std::uint32_t direct_rank = direct_task - route.lanes.front()->first_task;
  if (route.grouping == GroupingType::direct) {
    if (direct_task == 0) {
      throw Error("'{}' subscribes with a direct grouping, so each emit must name a task",
                  receiver_of(route));
    }
    if (direct_rank < route.lanes.size()) chosen_.emplace_back(&route, route.lanes[direct_rank]);
  } else if (direct_task != 0) {
    throw Error("an emit names task {}, but '{}' does not subscribe with a direct grouping", direct_task,
                receiver_of(route));
  } else if (route.grouping == GroupingType::all) {
    for (Lane* lane : route.lanes) chosen_.emplace_back(&route, lane);
  } else if (route.grouping == GroupingType::custom) {
    for (const std::uint32_t rank : route.chooser->choose(source_task, tuple)) {
      if (rank >= route.lanes.size()) {
        throw Error("the custom grouping chose rank {}, but '{}' has {} tasks", rank, receiver_of(route),
                    route.lanes.size());
      }
      chosen_.emplace_back(&route, route.lanes[rank]);
    }
  } else {
    chosen_.emplace_back(&route, &pick(route, tuple));
  }
}

[[gnu::noinline]] void Router::refuse_shape(const gale_emit& emit) const {
  if (emit.stream >= streams_.size())
    throw Error("an emit is for a stream that '{}' does not declare{}", component_.id,
                std::ranges::count(component_.streams, "default", &topology::StreamPlan::name) == 0
                    ? "; the default one needs output({...}) in `describe`"
                    : "");
  const topology::StreamPlan& stream = component_.streams[emit.stream];
  throw Error("stream '{}' has the fields ({}), but the number of values emitted is {}", stream.name,
              fmt::join(stream.fields, ", "), emit.width);
}

const std::string& Router::receiver_of(const Route& route) const {
  return layout_.plan().components[layout_.plan().edges[route.edge].to].id;
}

}  // namespace gale::routing
