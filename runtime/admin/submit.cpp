// `gale submit`, `upgrade` and `rollback`: have a cluster run a package, and tell how that went.
#include "admin/client.hpp"
#include "admin/commands.hpp"
#include "base/log.hpp"
#include "cli/cluster_commands.hpp"
#include "cli/output.hpp"
#include "cli/topology_flags.hpp"
#include "cluster/package.hpp"
#include "topology/guarantee.hpp"

namespace gale::admin {
namespace {

using cli::Arguments;

std::vector<cli::Flag> flags_with(const Names& shared, std::vector<cli::Flag> own) {
  std::vector<cli::Flag> flags = cli::topology_flags();
  std::erase_if(flags,
                [&](const cli::Flag& flag) { return std::ranges::find(shared, flag.name) == shared.end(); });
  flags.push_back(cli::cluster_flag());
  std::ranges::move(own, std::back_inserter(flags));
  return flags;
}

const Names flags_of_a_file{"set", "filter", "config", "plugins", "fresh", "drop-state"};
const cli::Flag trial_flag{
    "wait", "SECS",
    "The time that the version has to commit. Default: the message timeout, two checkpoint intervals and 5 s",
    false, 'w'};

topology::Plan load_plan(const Arguments& arguments) {
  cli::LoadedTopology loaded = cli::load_topology(arguments);
  cli::print_notes(loaded.notes);
  return std::move(loaded.plan);
}

int submit(const Arguments& arguments) {
  if (const auto file = arguments.value("pack")) {
    os::write_file(*file, cluster::pack(load_plan(arguments)));
    return 0;
  }
  Client client(arguments);
  const topology::Plan plan = load_plan(arguments);
  const Json accepted =
      client.post("topology" + query_of(arguments, {"fresh", "drop-state", "inactive"}), cluster::pack(plan));
  for (const std::string& line : topology::guarantee_lines(plan)) log::info("{}", line);
  log::info("submitted {}: {}", plan.name, client.await_start(accepted.at("topologyId")));
  return 0;
}

int conclude_upgrade(Client& client, const Json& accepted) {
  const Json now = client.await(accepted.at("topologyId"), [&](const Json& topology) {
    return topology.at("status") != "UPGRADING" ||
           (topology.at("phase") == "waiting" && topology.at("package") == accepted.at("package"));
  });
  if (now.is_null() || now.at("status") == "KILLED") throw Error("the topology has been killed meanwhile");
  const std::string name = now.at("name");
  if (const std::string cause = now.at("reverted"); !cause.empty())
    throw Error("'{}' is back on the version that it had: {}", name, cause);
  log::info("{} has the package {:.12}, {}", name, now.value("package", ""),
            now.at("phase") == "waiting" ? "which is on trial once a slot is free" : "on " + workers_of(now));
  return 0;
}

int upgrade(const Arguments& arguments) {
  Client client(arguments);
  const topology::Plan plan = load_plan(arguments);
  return conclude_upgrade(client, client.post(path_of(plan.name) + "/upgrade" +
                                                  query_of(arguments, {"fresh", "drop-state", "wait"}),
                                              cluster::pack(plan)));
}

int roll_back(const Arguments& arguments) {
  Client client(arguments);
  return conclude_upgrade(client, client.post(path_of(arguments.operands.at(0)) + "/rollback" +
                                              query_of(arguments, {"drop-state", "wait"})));
}

}  // namespace

void define_submit(cli::Command& command) {
  command.operands = {"FILE"};
  command.details =
      R"(Checks the file here, and sends it with the plugins that it uses and the resources/ beside it. Returns
once the workers run. The topology stays until it is killed, even when its input is over. If an
earlier one of that name was killed before the end of its input, this one resumes it.

Paths in options are those of the supervisors' hosts: absolute ones on a file system that they share,
or resources/NAME for reading. What workers print goes to 'gale logs'.

Example:
  gale submit topologies/wordcount.yaml --set input=/shared/book.txt -c topology.workers=4)";
  command.flags =
      flags_with(flags_of_a_file, {{"inactive", "", "Start the workers, with the spouts paused."},
                                   {"pack", "FILE", "Only write the package, for the HTTP API."}});
  command.run = submit;
}

void define_upgrade(cli::Command& command) {
  command.operands = {"FILE"};
  command.details =
      R"(The topology of the file's name drains and saves, and the new version goes on from there. If that
crashes, fails or runs out of time before it has committed a checkpoint, the old one is put back on
the state that it left, and the exit status is 1. The file's numbers of workers and executors
replace those of any rebalance.

Example:
  gale upgrade wordcount.yaml --set input=/shared/book.txt)";
  command.flags = flags_with(flags_of_a_file, {trial_flag});
  command.run = upgrade;
}

void define_rollback(cli::Command& command) {
  command.operands = {"NAME"};
  command.details =
      "It is an upgrade to the version before the last upgrade, so a second rollback undoes the first.";
  command.flags = flags_with({"drop-state"}, {trial_flag});
  command.run = roll_back;
}

}  // namespace gale::admin
