// Sends dead letters back into the components that failed them.
#pragma once

#include "letters/desk.hpp"
#include "os/files.hpp"

namespace gale::cli {

/// A live run does it; with none, the last run's topology is started on its last checkpoint, with its
/// spouts at rest. The caller holds the lock on the dead letters. Returns the exit status.
int replay_dead_letters(const os::Path& data_directory, const std::string& name,
                        const letters::Choice& choice);

}  // namespace gale::cli
