#include "paths.hpp"

#include <glob.h>

#include <charconv>
#include <filesystem>
#include <span>
#include <string_view>

namespace gale::file {

std::vector<Found> find_files(const std::string& pattern) {
  Status status{};
  if (::stat(pattern.c_str(), &status) == 0) return {{pattern, status}};
  std::vector<Found> found;
  glob_t matches{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): unsafe only with GLOB_TILDE, or while the locale changes.
  if (is_glob(pattern) && ::glob(pattern.c_str(), GLOB_BRACE, nullptr, &matches) == 0) {
    for (const char* path : std::span(matches.gl_pathv, matches.gl_pathc)) {
      if (::stat(path, &status) == 0) found.push_back({path, status});
    }
  }
  ::globfree(&matches);
  return found;
}

std::vector<Found> files_in(const std::string& folder) {
  std::vector<Found> found;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    Found file{(folder == "./" ? "" : folder) + entry.path().filename().string()};
    if (::stat(file.path.c_str(), &file.status) == 0) found.push_back(std::move(file));
  }
  return found;
}

bool is_glob(const std::string& pattern) { return pattern.find_first_of("*?[{") != std::string::npos; }

std::optional<int> named_descriptor(const std::string& path, int dash) {
  if (path == "-") return dash;
  if (path == "/dev/stdin") return STDIN_FILENO;
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    int fd = 0;
    const char* end = path.data() + path.size();
    if (path.starts_with(folder) && std::from_chars(path.data() + folder.size(), end, fd).ptr == end)
      return fd;
  }
  return {};
}

void require_shared_path(const std::string& path, const char* use) {
  if (path.starts_with('/') || path == "-") return;
  throw std::invalid_argument("on a cluster, '" + path + "' would be another file on each host; to " + use +
                              " one, give its absolute path on a file system that all hosts share");
}

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

void make_folder(const std::string& path) {
  if (::mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) throw_errno("cannot create '" + path + "'");
}

void sync_folder(const std::string& path) {
  ::fsync(Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get());
}

}  // namespace gale::file
