// A director and one crew in this process, over a local store, until the topology ends.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "control/directive.hpp"
#include "control/report.hpp"
#include "os/stop_signals.hpp"
#include "storage/data_directory.hpp"
#include "topology/layout.hpp"

namespace gale::cli {

struct Outcome {
  std::string failure;
  bool has_run = false;
  bool complete = false;   ///< It reached the end of its input.
  bool resumable = false;  ///< The next run goes on from it.
  std::vector<control::Counts> components;
  std::uint32_t deaths = 0;
};

/// The caller holds the directory's lock. `on_running` is called once every task has first started.
/// No process is left when this returns.
Outcome run_locally(const topology::Layout& layout, const storage::TopologyDirectory& directory,
                    control::Start start, os::StopSignals& signals, std::function<void()> on_running);

}  // namespace gale::cli
