// The spout, bolt and grouping of every simulated topology, written on the public SDK. They follow
// their scripts and tell the ledger all that they do.
#pragma once

#include <gale/abi.h>

#include <map>

#include "simulation/simulator/ledger.hpp"
#include "simulation/simulator/scheduler.hpp"
#include "simulation/simulator/script.hpp"

namespace gale::sim {

/// What the plugins share. The C ABI passes them no pointer, so they use the stage that was last
/// asked for a plugin.
struct Stage {
  const topology::Plan& plan;
  Scheduler& scheduler;
  Ledger& ledger;
  std::map<std::string, SpoutScript> spouts;
  std::map<std::string, BoltScript> bolts;

  const gale_component& find_plugin(const topology::PluginUse& use, gale_kind kind);
};

}  // namespace gale::sim
