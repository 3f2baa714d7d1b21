#include "plugin/search_path.hpp"

#include <absl/strings/str_split.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/error.hpp"

namespace gale::plugin {
namespace {

std::vector<os::Path> libraries_in(const os::Path& folder) {
  std::vector<os::Path> files;
  std::error_code error;
  const std::filesystem::directory_iterator entries(std::filesystem::weakly_canonical(folder, error), error);
  if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory) return files;
  if (error) throw UsageError("cannot read the plugin folder {}: {}", folder.string(), error.message());
  for (const os::Path& file : entries) {
    if (file.extension() == ".so" && !file.filename().string().starts_with('.')) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

Tiers search_path(const std::vector<std::string>& given, const os::Path& directory) {
  for (const std::string& folder : given) {
    if (std::error_code error; !std::filesystem::is_directory(folder, error)) {
      throw UsageError("--plugins {}: {}", folder, error ? error.message() : "not a folder");
    }
  }
  const char* const variable = ::secure_getenv("GALE_PLUGIN_PATH");
  const std::vector<std::string> listed =
      absl::StrSplit(variable != nullptr ? variable : "", ':', absl::SkipEmpty());
  return {{given.begin(), given.end()},
          {listed.begin(), listed.end()},
          {directory / "plugins"},
          {os::program_directory().parent_path() / "lib/gale/plugins"}};
}

Tiers find_libraries(const Tiers& folders) {
  Tiers libraries;
  std::set<std::pair<dev_t, ino_t>> seen;
  for (const std::vector<os::Path>& tier : folders) {
    libraries.emplace_back();
    for (const os::Path& folder : tier) {
      for (const os::Path& file : libraries_in(std::filesystem::absolute(folder))) {
        // A file that cannot be examined stays in, for the loader to say what is wrong with it.
        struct stat facts{};
        if (::stat(file.c_str(), &facts) < 0 || seen.emplace(facts.st_dev, facts.st_ino).second) {
          libraries.back().push_back(file);
        }
      }
    }
  }
  return libraries;
}

}  // namespace gale::plugin
