// `gale dead-letters`: the inputs that a topology could not process.
#include <gale/kit/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/command.hpp"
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

/// Visits those that --id and --component leave. An id that is not there is an error.
void for_each_chosen(const Arguments& arguments, const storage::DeadLetterFolder& letters,
                     const std::function<void(Value)>& visit) {
  const Names given = arguments.values("id");
  const std::set<std::string, std::less<>> ids(given.begin(), given.end());
  auto unseen = ids;
  const std::optional<std::string> component = arguments.value("component");
  std::set<std::string> components;
  letters.for_each([&](Value record) {
    components.emplace(record["component"].text());
    if ((!ids.empty() && !ids.contains(record["id"].text())) ||
        (component && record["component"] != *component))
      return;
    unseen.erase(std::string(record["id"].text()));
    visit(record);
  });
  if (component && !components.empty() && !components.contains(*component)) {
    log::warning("no dead letter is of the component {}{}", topology::quote(*component),
                 topology::suggestion(*component, {components.begin(), components.end()}, "they are of"));
  }
  if (!unseen.empty())
    throw UsageError("there is no dead letter with the id {}",
                     topology::presentable(topology::quote(*unseen.begin())));
}

int purge(const Arguments& arguments, storage::DeadLetterFolder& letters) {
  Names keys;
  for_each_chosen(arguments, letters, [&](Value record) { keys.push_back(storage::key_of(record)); });
  if (!keys.empty()) letters.remove(keys);
  letters.tidy();
  log::info("purged {}", counted(keys.size(), "dead letter"));
  return 0;
}

int handle_dead_letters(const Arguments& arguments) {
  const std::string& action = arguments.operands.at(0);
  const std::string& name = arguments.operands.at(1);
  const os::Path data = data_directory(arguments);
  if (const Names known = topologies_in(data); std::ranges::find(known, name) == known.end()) {
    throw UsageError("no topology named {} has run in {}{}", topology::presentable(topology::quote(name)),
                     data.string(), topology::suggestion(name, known, "those that have"));
  }
  const storage::TopologyDirectory directory(data, name);
  storage::DeadLetterFolder letters(directory.dead_letters());
  if (action == "list") {
    for_each_chosen(arguments, letters, [](Value record) { fmt::print("{}\n", kit::to_json(record)); });
    return 0;
  }
  const std::optional<os::Descriptor> lock = os::try_lock(directory.letters_lock());
  if (!lock)
    throw UsageError("the dead letters of '{}' are being replayed or purged by another command", name);
  if (action == "purge") return purge(arguments, letters);

  std::vector<Data> records;
  for_each_chosen(arguments, letters, [&](Value record) { records.emplace_back(record); });
  if (!records.empty()) return replay_dead_letters(data, name, std::move(records), arguments.has("id"));
  log::info("there is no dead letter to replay");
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

All three work while the topology runs and after it has ended.

Examples:
  gale dead-letters list wordcount
  gale dead-letters replay wordcount --component split)",
      .flags = {data_directory_flag(),
                {"id", "ID", "Only the dead letter with this id.", true},
                {"component", "ID", "Only those of this component."}},
      .run = handle_dead_letters};
}

}  // namespace gale::cli
