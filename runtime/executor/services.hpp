// All that an executor needs from outside. Tests pass their own clock, network and plugins.
#pragma once

#include <gale/abi.h>

#include <cstdint>
#include <functional>
#include <string>

#include "base/clock.hpp"
#include "checkpoint/archive.hpp"
#include "topology/context.hpp"
#include "topology/layout.hpp"
#include "transport/outlet.hpp"

namespace gale::executor {

struct Services {
  const topology::Layout& layout;
  const Clock& clock;
  transport::Outlet* outlet;
  checkpoint::Keeping keeping;
  std::function<const gale_component&(const topology::PluginUse&, gale_kind)> find_plugin;
  std::function<std::string(std::string_view name)> read_secret;
  /// Any thread. Called when Executor::status has changed.
  std::function<void()> status_changed;
  topology::RunFacts run_facts;
  std::uint64_t seed = 0;
  /// Any thread. About how many of the topology's threads want each core now, rounded down.
  std::function<std::uint32_t()> crowding;
};

}  // namespace gale::executor
