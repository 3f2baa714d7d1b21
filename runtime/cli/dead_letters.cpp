// `gale dead-letters list`: the inputs that a topology could not process.
#include "storage/dead_letters.hpp"

#include <gale/kit/json.hpp>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/topology_flags.hpp"
#include "storage/data_directory.hpp"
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

int list_dead_letters(const Arguments& arguments) {
  const std::string& name = arguments.operands.at(1);
  const os::Path data = data_directory(arguments);
  if (const Names known = topologies_in(data); std::ranges::find(known, name) == known.end()) {
    throw UsageError("no topology named {} has run in {}{}", topology::presentable(topology::quote(name)),
                     data.string(), topology::suggestion(name, known, "those that have"));
  }
  storage::for_each_dead_letter(storage::TopologyDirectory(data, name).dead_letters(), "",
                                [](Value letter) { fmt::print("{}\n", kit::to_json(letter)); });
  return 0;
}

}  // namespace

Command dead_letters_command() {
  return {
      .name = "dead-letters",
      .operands = {"list", "NAME"},
      .summary = "Print the inputs that a topology could not process.",
      .details =
          R"(Prints a line of JSON for each, oldest first: id, time, component, task, reason, attempts, the tuple
by field name and, where they are known, the input that it came by and its source. It works while
the topology runs and after it has ended.

Example:
  gale dead-letters list wordcount)",
      .flags = {data_directory_flag()},
      .run = list_dead_letters};
}

}  // namespace gale::cli
