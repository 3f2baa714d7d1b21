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
/// All that a folder holds. `folder` ends in a slash.
std::vector<Found> files_in(const std::string& folder);
bool is_glob(const std::string& pattern);

/// The descriptor that `path` names, as /dev/stdin does; `dash` if it is "-".
std::optional<int> named_descriptor(const std::string& path, int dash);

/// Throws for a relative path, which on a cluster names another file on each host.
void require_shared_path(const std::string& path, const char* use);

/// The folder that holds `path`.
std::string folder_of(const std::string& path);
/// Unless it exists.
void make_folder(const std::string& path);
/// Makes the names in a folder durable, where the file system can.
void sync_folder(const std::string& path);

}  // namespace gale::file
