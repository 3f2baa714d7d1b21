// A ZooKeeper server of one's own, from Debian's package.
#pragma once

#include "cluster/config.hpp"

namespace gale::admin {

/// Writes its configuration into the folder, where it also keeps its data, and returns the command that runs
/// it in the foreground. It listens on nothing but that address.
Names prepare_zookeeper(const os::Path& folder, const cluster::Address& address);

/// A TCP port of 127.0.0.1 that is free now, and that the kernel does not hand out by itself.
std::uint32_t free_port();

}  // namespace gale::admin
