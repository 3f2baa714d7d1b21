// gale-cluster: `gale` with the cluster's commands filled in.
#include "admin/commands.hpp"
#include "cli/program.hpp"

int main(int argc, char** argv) {
  namespace admin = gale::admin;
  const std::map<std::string, void (*)(gale::cli::Command&)> definitions{
      {"init", admin::define_init},
      {"nimbus", admin::define_nimbus},
      {"supervisor", admin::define_supervisor},
      {"dev-cluster", admin::define_dev_cluster},
      {"submit", admin::define_submit},
      {"upgrade", admin::define_upgrade},
      {"rollback", admin::define_rollback},
      {"list", admin::define_list},
      {"activate", admin::define_activate},
      {"deactivate", admin::define_deactivate},
      {"rebalance", admin::define_rebalance},
      {"kill", admin::define_kill},
      {"logs", admin::define_logs},
      {"dead-letters", admin::define_dead_letters}};
  std::vector<gale::cli::Command> commands = gale::cli::all_commands();
  for (gale::cli::Command& command : commands) {
    if (definitions.contains(command.name)) definitions.at(command.name)(command);
  }
  return gale::cli::run_program(commands, {argv + 1, argv + argc});
}
