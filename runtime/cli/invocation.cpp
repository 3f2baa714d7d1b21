#include "cli/invocation.hpp"

#include "control/messages.hpp"
#include "plugin/catalog.hpp"
#include "storage/blob.hpp"

namespace gale::cli {
namespace {

/// A msgpack array of one map.
constexpr storage::BlobFormat topology_format{"topology", 1};

template <class Pairs>
Data map_of_texts(const Pairs& pairs) {
  return Data::map({pairs.begin(), pairs.end()});
}

template <class Pairs>
Pairs texts_of_map(Value map) {
  Pairs pairs;
  for (std::size_t i = 0; !map.is_null() && i < map.items().size(); i += 2) {
    pairs.insert(pairs.end(), {std::string(map.items()[i].text()), std::string(map.items()[i + 1].text())});
  }
  return pairs;
}

/// Flux starts a file's path in the working folder, and a resource's in the jar that has the topology file.
os::Path find_include(const os::Path& beside, const os::Path& file, bool is_resource) {
  namespace fs = std::filesystem;
  os::Path near = beside / (is_resource ? file.relative_path() : file);
  if (is_resource || !fs::exists(file)) return near;
  if (fs::exists(near) && !fs::equivalent(file, near))
    throw UsageError("{} is both in the working folder and beside the topology file; give its whole path",
                     file.string());
  return file;
}

}  // namespace

topology::Loaded Invocation::load() {
  topology::Source watched = source;
  watched.environment = [this](const std::string& name) -> std::optional<std::string> {
    if (const char* const value = ::secure_getenv(name.c_str())) environment.insert_or_assign(name, value);
    return environment.contains(name) ? std::optional(environment.at(name)) : std::nullopt;
  };
  watched.read_include = [this](const std::string& file, bool is_resource) {
    const std::string key = (is_resource ? "resource:" : "file:") + file;
    if (!includes.contains(key))
      includes.emplace(key, os::read_file(find_include(source.directory, file, is_resource),
                                          topology::max_file_bytes + 1));
    return includes.at(key);
  };
  plugin::Catalog catalog(plugin_folders);
  topology::Loaded loaded = topology::load(watched, catalog);
  loaded.notes.insert(loaded.notes.begin(), catalog.notes().begin(), catalog.notes().end());
  return loaded;
}

void StoredTopology::write(const os::Path& file) const {
  std::vector<Data> tiers;
  for (const std::vector<os::Path>& tier : invocation.plugin_folders)
    tiers.push_back(Data::list_of({tier.begin(), tier.end()}));
  tiers.pop_back();  // The installed set is that of whichever `gale` reads this.
  const topology::Source& source = invocation.source;
  const Data record = Data::map({{"file", source.file},
                                 {"directory", source.directory},
                                 {"text", source.text},
                                 {"parameters", map_of_texts(source.parameters)},
                                 {"overrides", map_of_texts(source.overrides)},
                                 {"properties", map_of_texts(source.properties)},
                                 {"includes", map_of_texts(invocation.includes)},
                                 {"environment", map_of_texts(invocation.environment)},
                                 {"plugin_folders", Data::list(std::move(tiers))},
                                 {"working_directory", invocation.working_directory.string()},
                                 {"plan", control::encode(plan)}});
  storage::write_blob(file, topology_format, storage::pack_list(Data::list({record}).items()));
}

StoredTopology StoredTopology::read(const os::Path& file) {
  const Data content = storage::unpack_list(storage::read_blob(file, topology_format));
  const Value record = content.items().front();
  const auto text = [&](std::string_view key) { return std::string(record[key].text()); };
  Invocation invocation{
      .source = {.file = text("file"),
                 .directory = text("directory"),
                 .text = text("text"),
                 .parameters = texts_of_map<topology::Parameters>(record["parameters"]),
                 .overrides = texts_of_map<decltype(topology::Source::overrides)>(record["overrides"]),
                 .properties = texts_of_map<topology::Parameters>(record["properties"])},
      .environment = texts_of_map<decltype(Invocation::environment)>(record["environment"]),
      .includes = texts_of_map<decltype(Invocation::includes)>(record["includes"]),
      .working_directory = text("working_directory")};
  for (const Value& tier : record["plugin_folders"].items()) {
    const Names folders = tier.texts();
    invocation.plugin_folders.emplace_back(folders.begin(), folders.end());
  }
  invocation.plugin_folders.push_back(plugin::search_path({}, invocation.source.directory).back());
  return {std::move(invocation), control::decode<topology::Plan>(text("plan"))};
}

}  // namespace gale::cli
