// Takes topologies, and keeps each one's directive in the store in line with what supervisors see.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "control/directive.hpp"
#include "control/observation.hpp"
#include "coordination/store.hpp"
#include "topology/layout.hpp"

namespace gale::nimbus {

/// Where a run begins. See control::Directive.
struct Start {
  std::string run;
  control::Checkpoint checkpoint;
  std::string replay;
  bool replays_only = false;
};

class Nimbus {
 public:
  explicit Nimbus(coordination::Store& store) : store_(store) {}

  /// Starts the topology. Its incarnations go on from those of earlier runs of that name.
  void submit(const topology::Plan& plan, const Start& start);
  /// Has its spouts stop and its tuples drain.
  void stop(const std::string& name);

  /// Has it replay the dead letters of this request.
  void replay(const std::string& name, const std::string& request);
  /// Acts on whatever has changed in the store.
  void step();

 private:
  void change_desire(const std::string& name, const std::function<void(control::Desire&)>& change);
  void reconcile_topology(const std::string& name, const topology::Layout& layout);

  coordination::Store& store_;
  std::map<std::string, topology::Layout> layouts_;
  std::uint64_t changes_seen_ = 0;
};

}  // namespace gale::nimbus
