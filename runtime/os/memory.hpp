// How much memory processes use, and how much there is for them. In bytes.
#pragma once

#include <sys/types.h>

#include <cstdint>

namespace gale::os {

/// What only this process has in memory; 0 if it is gone.
std::uint64_t private_memory(pid_t process);

/// The machine's, or less if a control group of this process has a limit.
std::uint64_t usable_memory();

}  // namespace gale::os
