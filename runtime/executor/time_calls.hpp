// The host side of the ABI's extension for event time. Each call's host is a HostedTask.
#pragma once

#include <gale/abi_time.h>

namespace gale::executor {

extern const gale_time_host time_calls;

}  // namespace gale::executor
