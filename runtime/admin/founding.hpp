// A new cluster's keys and files.
#pragma once

#include "cluster/config.hpp"

namespace gale::admin {

/// Adds new keys, and a certificate for `config.nimbus`.
void make_keys(cluster::Config& config);

/// For its owner only, and never seen in part.
void write_config(const os::Path& file, const cluster::Config& config, cluster::Role role);

}  // namespace gale::admin
