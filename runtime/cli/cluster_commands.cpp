#include "cli/cluster_commands.hpp"

#include "base/error.hpp"
#include "os/files.hpp"

namespace gale::cli {

std::vector<Command> cluster_commands() {
  return {
      {.name = "init", .summary = "Write a new cluster's configuration and keys."},
      {.name = "nimbus", .summary = "Take submissions, and place topologies on the cluster's slots."},
      {.name = "supervisor",
       .summary = "Offer this machine's slots, and run the workers that are placed there."},
      {.name = "dev-cluster", .summary = "Run a whole cluster on this machine, to try things out."},
      {.name = "submit", .summary = "Run a topology on a cluster."},
      {.name = "list", .summary = "List a cluster's topologies."},
      {.name = "activate", .summary = "Let a topology's spouts read again."},
      {.name = "deactivate", .summary = "Pause a topology's spouts."},
      {.name = "rebalance",
       .summary = "Spread a topology afresh, or over other numbers of workers and executors."},
      {.name = "upgrade", .summary = "Swap a topology's plugins or wiring, and keep its state."},
      {.name = "rollback", .summary = "Run a topology's previous package on its current state."},
      {.name = "kill", .summary = "Stop a topology, save its state, and remove it from the cluster."},
      {.name = "logs", .summary = "Print a cluster topology's log, from all its hosts."},
  };
}

Flag cluster_flag() { return {"cluster", "FILE", "The cluster's client.yaml. Default: $GALE_CLUSTER"}; }

bool is_for_cluster(const Arguments& arguments) {
  if (arguments.has("cluster") && arguments.has("data-dir"))
    throw UsageError("give either --cluster or --data-dir");
  const char* const variable = ::secure_getenv("GALE_CLUSTER");
  return arguments.has("cluster") || (variable != nullptr && *variable != '\0' && !arguments.has("data-dir"));
}

void hand_over_to_cluster_program(const std::vector<std::string>& words) {
  const os::Path program = os::program_directory() / "gale-cluster";
  if (!std::filesystem::exists(program))
    throw UsageError("the cluster's commands are not built, as {} is missing; run ./dev build",
                     program.string());
  std::vector<std::string> all{os::program_directory() / "gale"};
  all.insert(all.end(), words.begin(), words.end());
  std::vector<char*> arguments;
  arguments.reserve(all.size() + 1);
  for (std::string& word : all) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  ::execv(program.c_str(), arguments.data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + program.string());
}

}  // namespace gale::cli
