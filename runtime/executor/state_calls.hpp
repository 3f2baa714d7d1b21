// The host side of the ABI's extension for state. Each call's host is a HostedTask.
#pragma once

#include <gale/abi_checkpoint.h>

namespace gale::executor {

extern const gale_state_host state_calls;

}  // namespace gale::executor
