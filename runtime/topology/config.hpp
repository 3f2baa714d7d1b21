// A `config` map: the keys that Gale acts on, checked, and all keys as plugins will see them.
#pragma once

#include <cstdint>
#include <gale/data.hpp>
#include <optional>
#include <span>

#include "topology/node.hpp"
#include "topology/plan.hpp"

namespace gale::topology {

template <class T>
struct Placed {
  T value;
  Line line;
};

/// A key that is not set, or not valid, leaves its member empty.
struct Config {
  // A component may set these too.
  std::optional<Placed<std::uint32_t>> tasks;
  std::optional<std::uint32_t> max_task_parallelism;
  std::optional<std::uint32_t> max_pending;
  std::optional<Duration> tick;

  std::optional<Placed<std::uint32_t>> workers;
  std::optional<Placed<std::uint32_t>> ackers;
  std::optional<Placed<Guarantee>> guarantee;
  std::optional<Duration> timeout;
  std::optional<Duration> checkpoint_interval;
  std::optional<std::uint32_t> max_attempts;
  std::optional<std::uint32_t> max_dead_letters;
  std::optional<std::uint32_t> state_limit_mb;
  std::optional<std::string> checkpoint_folder;

  Data values = Data::map({});
  std::size_t weight = 0;  ///< Of `values`, as Node counts it.
};

/// Of entries with one key, only the last is read.
Config read_topology_config(std::span<const Node> entries, Diagnostics& diagnostics);

/// The topology's config with a component's entries on top.
Config read_component_config(std::span<const Node> entries, const Config& topology, Diagnostics& diagnostics);

}  // namespace gale::topology
