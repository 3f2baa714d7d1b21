// Nimbus and one supervisor in this process, over a local store, until the topology ends.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "control/report.hpp"
#include "os/stop_signals.hpp"
#include "storage/data_directory.hpp"
#include "topology/layout.hpp"

namespace gale::cli {

struct Outcome {
  std::string failure;
  bool has_run = false;
  bool complete = false;  ///< It reached the end of its input.
  std::vector<control::Counts> components;
  std::uint32_t deaths = 0;
};

/// The caller holds the directory's lock. No process is left when this returns.
Outcome run_locally(const topology::Layout& layout, const storage::TopologyDirectory& directory,
                    const std::string& run_id, os::StopSignals& signals);

}  // namespace gale::cli
