#include "cli/topology_flags.hpp"

#include <cstdlib>
#include <gale/kit/utf8.hpp>

#include "topology/loader.hpp"
#include "topology/properties.hpp"

namespace gale::cli {
namespace {

constexpr const char* default_data_directory = ".gale";

topology::Source read_source(const Arguments& arguments) {
  topology::Source source{.file = arguments.operands.at(0), .overrides = assignments(arguments, "config")};
  for (const auto& [name, value] : assignments(arguments, "set")) source.parameters[name] = value;
  try {
    source.text = os::read_file(source.file, topology::max_file_bytes + 1);
    if (const auto file = arguments.value("filter"))
      source.properties =
          topology::parse_properties(*file, os::read_file(*file, topology::max_file_bytes + 1));
    source.directory = std::filesystem::canonical(std::filesystem::absolute(source.file).parent_path());
  } catch (const std::system_error& error) {
    throw UsageError("{}", error.what());
  }
  return source;
}

/// Found now, and not after a run that may take hours.
std::optional<os::Path> summary_path(const Arguments& arguments) {
  const std::optional<std::string> given = arguments.value("summary");
  if (!given) return std::nullopt;
  os::Path path = std::filesystem::absolute(*given);
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw UsageError("--summary {}: it is a folder", *given);
  const os::Path folder = path.parent_path();
  const bool made_by_run = folder.lexically_normal() == data_directory(arguments);
  if (!made_by_run && !std::filesystem::is_directory(folder, ignored)) {
    throw UsageError("--summary {}: there is no folder {}", *given, folder.string());
  }
  return path;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> assignments(const Arguments& arguments,
                                                             const std::string& flag) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string& word : arguments.values(flag)) {
    const std::size_t equals = word.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw UsageError("{} takes NAME=VALUE, with no space around the '='", flag == "set" ? "--set" : "-c");
    }
    pairs.emplace_back(word.substr(0, equals), word.substr(equals + 1));
  }
  return pairs;
}

Flag plugins_flag() { return {"plugins", "DIR", "Look for plugins in this folder first.", true}; }

Flag data_directory_flag() {
  return {"data-dir", "DIR",
          fmt::format("Where runs keep checkpoints and dead letters. Default: {}", default_data_directory)};
}

std::vector<Flag> topology_flags() {
  return {{"set", "NAME=VALUE", "The value of ${NAME} in the file.", true},
          {"filter", "FILE", "A Java properties file with more such values, as for Flux."},
          {"config", "KEY=VALUE", "Set a key of the topology's config.", true, 'c'},
          plugins_flag(),
          data_directory_flag(),
          {"fresh", "", "Start from the beginning, and set aside what an unfinished run has saved."},
          {"drop-state", "ID", "Resume without what this component has saved, which is set aside.", true},
          {"summary", "FILE", "Where a run writes its final counts, as JSON."}};
}

os::Path data_directory(const Arguments& arguments) {
  const std::string given = arguments.value("data-dir").value_or(default_data_directory);
  std::error_code error;
  os::Path path = std::filesystem::weakly_canonical(std::filesystem::absolute(given), error);
  if (error) throw UsageError("--data-dir {}: {}", given, error.message());
  if (std::filesystem::exists(path, error) && !std::filesystem::is_directory(path, error)) {
    throw UsageError("--data-dir {}: not a folder", given);
  }
  return path.has_filename() ? path : path.parent_path();
}

LoadedTopology load_topology(const Arguments& arguments) {
  LoadedTopology loaded{.intent = {arguments.has("fresh"), arguments.values("drop-state")},
                        .data_directory = data_directory(arguments),
                        .summary = summary_path(arguments)};
  const topology::Source source = read_source(arguments);
  for (const std::string& folder : {loaded.data_directory.string(), source.directory}) {
    if (!kit::is_utf8(folder))
      throw UsageError("the path {} is not UTF-8; rename it, or use another", folder);
  }
  loaded.invocation = {.source = source,
                       .plugin_folders = plugin::search_path(arguments.values("plugins"), source.directory),
                       .working_directory = std::filesystem::current_path()};
  auto [plan, notes] = loaded.invocation.load();
  loaded.plan = std::move(plan);
  loaded.notes = std::move(notes);
  return loaded;
}

}  // namespace gale::cli
