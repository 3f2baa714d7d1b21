#include "plugin/library.hpp"

#include <absl/strings/str_replace.h>

#include <boost/dll/shared_library.hpp>
#include <cstring>
#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

#include "base/error.hpp"
#include "topology/plugins.hpp"

namespace gale::plugin {
namespace {

constexpr const char* entry_point = "gale_plugin";

struct Library {
  boost::dll::shared_library code;
  std::vector<gale_component> components;
};

/// Boost gives every failure the same code, and wraps the loader's own words in its text.
std::string loader_message(std::string_view what, const std::string& file) {
  static constexpr std::string_view opening = "(dlerror system message: ";
  const std::size_t start = what.find(opening);
  if (start == std::string_view::npos) return std::string(what);
  const std::string cause(what.substr(start + opening.size(), what.rfind(')') - start - opening.size()));
  return absl::StrReplaceAll(cause, {{file + ": ", ""}});
}

/// The first function that the component's kind requires and it lacks, or null.
const char* missing_function(const gale_component& component) {
  if (component.describe == nullptr) return "describe";
  if (component.create == nullptr) return "create";
  if (component.destroy == nullptr) return "destroy";
  if (component.kind == GALE_SPOUT && component.poll == nullptr) return "poll";
  if (component.kind == GALE_BOLT && component.execute == nullptr) return "execute";
  if (component.kind == GALE_GROUPING && component.choose == nullptr) return "choose";
  return nullptr;
}

std::vector<gale_component> read_components(const gale_library* library, const std::string& file) {
  if (library == nullptr) throw Error("{}: {}() returned null", file, entry_point);
  if (library->abi_version != GALE_ABI_VERSION) {
    throw Error("{}: built for plugin ABI version {}, but this Gale has version {}; rebuild it with this SDK",
                file, library->abi_version, GALE_ABI_VERSION);
  }
  if (library->count == 0 || library->components == nullptr) throw Error("{}: it has no components", file);

  // A newer SDK's components are longer than ours, so the array is walked by their size.
  const std::uint32_t stride = library->components->size;
  if (stride < sizeof(gale_component)) {
    throw Error("{}: its components have the size {}, and at least {} is needed", file, stride,
                sizeof(gale_component));
  }
  const auto* const bytes = reinterpret_cast<const char*>(library->components);
  std::vector<gale_component> components;
  for (std::size_t i = 0; i < library->count; ++i) {
    gale_component& component = components.emplace_back();
    std::memcpy(&component, bytes + i * stride, sizeof component);
    component.size = sizeof component;
    if (component.name == nullptr || *component.name == '\0')
      throw Error("{}: component {} has no name", file, i + 1);
    if (component.kind > GALE_GROUPING) {
      throw Error("{}: component '{}' is of the unknown kind {}", file, component.name, component.kind);
    }
    if (const char* const function = missing_function(component)) {
      throw Error("{}: component '{}' has no '{}' function", file, component.name, function);
    }
  }
  return components;
}

void load(const std::string& file, Library& library) {
  // Opening a pipe would wait for ever.
  if (std::error_code unreadable; !std::filesystem::is_regular_file(file, unreadable)) {
    throw Error("{}: cannot be loaded: {}", file,
                unreadable ? unreadable.message() : "it is not a regular file");
  }
  try {
    if (!library.code) library.code.load(file, boost::dll::load_mode::rtld_now);
  } catch (const std::system_error& error) {
    throw Error("{}: cannot be loaded as a shared library: {}", file, loader_message(error.what(), file));
  }
  if (!library.code.has(entry_point)) {
    throw Error("{}: not a Gale plugin: it does not export {}(), which GALE_PLUGIN defines", file,
                entry_point);
  }
  library.components = read_components(library.code.get<const gale_library*()>(entry_point)(), file);
}

}  // namespace

std::span<const gale_component> load_library(const std::string& file) {
  static std::mutex mutex;
  // Never destroyed, since that would unload code which other threads and exit handlers may still run.
  static auto& libraries = *new std::map<std::string, Library>;
  const std::scoped_lock lock(mutex);
  Library& library = libraries[file];
  if (library.components.empty()) load(file, library);
  return library.components;
}

const gale_component& load_component(const std::string& file, std::string_view name, gale_kind kind) {
  for (const gale_component& component : load_library(file)) {
    if (component.name == name && component.kind == static_cast<std::uint32_t>(kind)) return component;
  }
  throw Error("{}: it has no {} called '{}'", file, topology::name_of(kind), name);
}

}  // namespace gale::plugin
