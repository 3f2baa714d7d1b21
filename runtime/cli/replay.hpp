// Sends dead letters back into the components that failed them.
#pragma once

#include <gale/data.hpp>
#include <vector>

#include "os/files.hpp"

namespace gale::cli {

/// A live run does it; with none, the last run's topology is started on its last checkpoint, with its
/// spouts at rest. The caller holds the lock on the dead letters. Returns the exit status.
int replay_dead_letters(const os::Path& data_directory, const std::string& name, std::vector<Data> records,
                        bool named_by_id);

}  // namespace gale::cli
