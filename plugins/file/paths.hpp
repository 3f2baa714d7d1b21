// What a `path` option stands for. Any thread.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "descriptor.hpp"

namespace gale::file {

struct Found {
  std::string path;
  Status status;
};

/// The file of exactly this name, or else all that match it as a glob, by name.
std::vector<Found> find_files(const std::string& pattern);
bool is_glob(const std::string& pattern);

/// The descriptor that `path` names, as /dev/stdin does; `dash` if it is "-".
std::optional<int> named_descriptor(const std::string& path, int dash);

/// The folder that holds `path`.
std::string folder_of(const std::string& path);

}  // namespace gale::file
