// The cluster's commands. Each function fills in a command that has its name and summary already.
#pragma once

#include "cli/command.hpp"

namespace gale::admin {

void define_init(cli::Command& command);
void define_nimbus(cli::Command& command);
void define_supervisor(cli::Command& command);
void define_dev_cluster(cli::Command& command);
void define_submit(cli::Command& command);
void define_upgrade(cli::Command& command);
void define_rollback(cli::Command& command);
void define_list(cli::Command& command);
void define_activate(cli::Command& command);
void define_deactivate(cli::Command& command);
void define_rebalance(cli::Command& command);
void define_kill(cli::Command& command);
void define_logs(cli::Command& command);
void define_dead_letters(cli::Command& command);

}  // namespace gale::admin
