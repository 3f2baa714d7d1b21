// Takes topologies, and keeps each one's directive in the store in line with what supervisors see.
#pragma once

#include <map>
#include <string>

#include "control/directive.hpp"
#include "coordination/store.hpp"
#include "topology/layout.hpp"

namespace gale::nimbus {

class Nimbus {
 public:
  explicit Nimbus(coordination::Store& store) : store_(store) {}

  /// Starts the topology afresh. Its incarnations go on from those of earlier runs of that name.
  void submit(const topology::Plan& plan);
  /// Has its spouts stop and its tuples drain.
  void stop(const std::string& name);

  /// Acts on whatever has changed in the store.
  void step();

 private:
  void reconcile_topology(const std::string& name, const topology::Layout& layout);

  coordination::Store& store_;
  std::map<std::string, topology::Layout> layouts_;
  std::uint64_t changes_seen_ = 0;
};

}  // namespace gale::nimbus
