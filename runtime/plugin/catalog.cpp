#include "plugin/catalog.hpp"

#include <absl/strings/str_join.h>

#include "topology/spelling.hpp"

namespace gale::plugin {

using topology::PluginSpec;

Catalog::Catalog(const Tiers& folders, os::Path worker, Duration patience)
    : inspection_(std::move(worker), patience) {
  std::map<std::pair<std::string, gale_kind>, PluginSpec> chosen;
  std::vector<std::string> errors;
  for (const std::vector<os::Path>& tier : find_libraries(folders)) {
    decltype(chosen) found;
    for (const os::Path& file : tier) {
      try {
        for (const PluginSpec& plugin : describe(file)) {
          const auto [first, added] = found.try_emplace({plugin.name, plugin.kind}, plugin);
          if (added) continue;
          errors.push_back(fmt::format("{}: the {} '{}' is also in {}; remove or rename one", plugin.file,
                                       topology::name_of(plugin.kind), plugin.name, first->second.file));
        }
      } catch (const LibraryError& error) {
        errors.push_back(topology::presentable(error.what()));
      }
    }
    // What a merge leaves behind is hidden.
    chosen.merge(found);
    for (const auto& [key, hidden] : found) {
      notes_.push_back(fmt::format("note: the {} '{}' in {} hides the one in {}",
                                   topology::name_of(hidden.kind), hidden.name, chosen.at(key).file,
                                   hidden.file));
    }
  }
  if (!errors.empty()) throw UsageError("{}", absl::StrJoin(errors, "\n"));
  for (auto& [key, plugin] : chosen) plugins_.push_back(std::move(plugin));
}

std::vector<PluginSpec> Catalog::describe(const std::string& file) {
  const Data reply = inspection_.ask(Data::map({{"file", file}}), "loaded and described");
  std::vector<PluginSpec> plugins;
  for (const Value& component : reply["components"].items()) {
    const std::string name(component["name"].text());
    try {
      const auto kind = static_cast<gale_kind>(component["kind"].integer());
      plugins.push_back(topology::read_description(name, kind, file, component["description"]));
    } catch (const std::runtime_error& error) {
      throw LibraryError("{}: the description of '{}' is malformed: {}", file, name, error.what());
    }
  }
  return plugins;
}

topology::ShapeSpec Catalog::plan(const PluginSpec& plugin, const Data& context) {
  if (failures_.contains(plugin.file)) throw LibraryError("{}", failures_.at(plugin.file));
  const Data request = Data::map({{"file", plugin.file},
                                  {"name", plugin.name},
                                  {"kind", static_cast<int>(plugin.kind)},
                                  {"context", context}});
  Data reply;
  try {
    reply = inspection_.ask(request, "planned");
  } catch (const LibraryError& error) {
    failures_[plugin.file] = error.what();
    throw;
  }
  if (!reply["refusal"].is_null()) throw Error("{}", reply["refusal"].text());
  try {
    return topology::read_shape(reply["shape"]);
  } catch (const Reject& mismatch) {
    throw LibraryError("{}: the shape of '{}' is malformed: {}", plugin.file, plugin.name, mismatch.what());
  }
}

}  // namespace gale::plugin
