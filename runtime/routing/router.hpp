// Turns one executor's emits into rows of its outbox's batches.
#pragma once

#include <cstdint>
#include <gale/value.hpp>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "routing/outbox.hpp"
#include "routing/route.hpp"
#include "routing/sorting.hpp"
#include "topology/layout.hpp"

namespace gale::routing {

inline Values values_of(const gale_emit& emit, std::uint32_t row = 0) {
  return {static_cast<const Value*>(emit.values) + (std::size_t{row} * emit.width), emit.width};
}

/// An executor's custom groupings, by edge.
using Choosers = std::map<std::uint32_t, std::unique_ptr<Chooser>>;

class Router {
 public:
  Router(const topology::Layout& layout, std::uint32_t executor, Outbox& outbox, const Choosers& choosers);

  /// Returns false if no task gets any of it. Throws Reject for a tuple past the limits, and an Error
  /// for one that does not fit its stream or has no room in a cycle; no task gets that tuple.
  bool emit(std::uint32_t source_task, const gale_emit& emit, wire::Roots roots);

  /// Throws like `emit` for one row that does not fit its stream or the limits, and sends nothing.
  void check(const gale_emit& emit) const {
    check_shape(emit);
    wire::packed_bound(values_of(emit));
  }

  /// The stream's routes if each of them takes any tuple to one lane. Else none.
  [[nodiscard]] std::span<Route> simple_routes(std::uint32_t stream) {
    return streams_[stream].simple ? std::span(streams_[stream].routes) : std::span<Route>();
  }

  /// The tasks reached by the last emit that had GALE_EMIT_TARGETS.
  [[nodiscard]] const std::vector<std::uint32_t>& targets() const { return targets_; }

 private:
  struct Stream {
    std::size_t width = 0;
    bool simple = false;  ///< It has subscribers, each with one lane for a tuple, and no cycle to check.
    std::vector<Route> routes;
  };

  void add_route(std::uint32_t edge, const topology::Connection& connection, std::uint32_t executor,
                 const Choosers& choosers);
  bool emit_to_many(std::uint32_t source_task, const gale_emit& emit, Values tuple, wire::Roots roots);
  void choose(Route& route, std::uint32_t source_task, std::uint32_t direct_task, Values tuple);
  void check_shape(const gale_emit& emit) const {
    if (emit.stream >= streams_.size() || streams_[emit.stream].width != emit.width) [[unlikely]]
      refuse_shape(emit);
  }
  [[noreturn]] void refuse_shape(const gale_emit& emit) const;
  [[nodiscard]] const std::string& receiver_of(const Route& route) const;

  const topology::Layout& layout_;
  const topology::ComponentPlan& component_;
  Outbox& outbox_;
  std::vector<Stream> streams_;
  std::vector<std::pair<const Route*, Lane*>> chosen_;
  std::vector<std::uint32_t> targets_;
  bool warned_of_direct_ = false;
};

}  // namespace gale::routing
