// The cluster's commands are a program of their own, gale-cluster, to which `gale` hands over. So running on
// one machine needs none of their libraries.
#pragma once

#include "cli/command.hpp"

namespace gale::cli {

/// With only their names and summaries.
std::vector<Command> cluster_commands();

Flag cluster_flag();
/// Whether a command that also works on a local run is meant for a cluster.
bool is_for_cluster(const Arguments& arguments);

[[noreturn]] void hand_over_to_cluster_program(const std::vector<std::string>& words);

}  // namespace gale::cli
