// `gale dead-letters`: the inputs that a topology could not process.
#include <gale/kit/json.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/cluster_commands.hpp"
#include "cli/output.hpp"
#include "cli/replay.hpp"
#include "cli/topology_flags.hpp"
#include "storage/data_directory.hpp"
#include "storage/dead_letter_folder.hpp"
#include "topology/spelling.hpp"

namespace gale::cli {
namespace {

Names topologies_in(const os::Path& data) {
  Names names;
  if (!std::filesystem::is_directory(data)) return names;
  for (const auto& entry : std::filesystem::directory_iterator(data)) {
    const std::string name = entry.path().filename();
    if (std::filesystem::exists(storage::TopologyDirectory(data, name).lock())) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

int handle_dead_letters(const Arguments& arguments) {
  if (is_for_cluster(arguments)) hand_over_to_cluster_program(arguments.words);
  const std::string& action = arguments.operands.at(0);
  const std::string& name = arguments.operands.at(1);
  const os::Path data = data_directory(arguments);
  if (const Names known = topologies_in(data); std::ranges::find(known, name) == known.end()) {
    throw UsageError("no topology named {} has run in {}{}", topology::presentable(topology::quote(name)),
                     data.string(), topology::suggestion(name, known, "those that have"));
  }
  const storage::TopologyDirectory directory(data, name);
  storage::DeadLetterFolder folder(directory.dead_letters());
  const letters::Choice choice{arguments.values("id"), arguments.value("component")};
  if (action == "list") {
    letters::for_each_chosen(folder, choice, log::write,
                             [](Value record) { fmt::print("{}\n", kit::to_json(record)); });
    return 0;
  }
  const std::optional<os::Descriptor> lock = os::try_lock(directory.letters_lock());
  if (!lock)
    throw UsageError("the dead letters of '{}' are being replayed or purged by another command", name);
  if (action == "replay") return replay_dead_letters(data, name, choice);
  letters::purge(folder, choice, log::write);
  return 0;
}

}  // namespace

Command dead_letters_command() {
  return {
      .name = "dead-letters",
      .operands = {"list|replay|purge", "NAME"},
      .summary = "List, replay or purge the inputs that a topology could not process.",
      .details =
          R"(list    Prints a line of JSON for each, oldest first: id, time, component, task, reason, attempts,
        the tuple by field name and, where they are known, the input that it came by and its source.
replay  Gives each to the bolt that failed it, and removes it once that succeeds. If the topology is
        not running, the last run's is started on its last checkpoint, and reads no new input.
        The exit status is 3 if any dead letter remains of them.
purge   Deletes them.

All three work while the topology runs and after it has ended, except that on a cluster a replay
needs the topology to be submitted.

Examples:
  gale dead-letters list wordcount
  gale dead-letters replay wordcount --component split)",
      .flags = {data_directory_flag(),
                cluster_flag(),
                {"id", "ID", "Only the dead letter with this id.", true},
                {"component", "ID", "Only those of this component."}},
      .run = handle_dead_letters};
}

}  // namespace gale::cli
