#include "os/memory.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace gale::os {

std::uint64_t private_memory(pid_t process) {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::uint64_t shared = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> mapped >> resident >> shared;
  return (resident - std::min(shared, resident)) * ::sysconf(_SC_PAGESIZE);
}

std::uint64_t usable_memory() {
  std::uint64_t least = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const char* const pattern =
        unified ? "/sys/fs/cgroup{}/memory.max" : "/sys/fs/cgroup/memory{}/memory.limit_in_bytes";
    for (std::filesystem::path group = line.substr(line.find('/'));; group = group.parent_path()) {
      std::uint64_t limit = 0;
      if (std::ifstream(fmt::format(fmt::runtime(pattern), group.string())) >> limit)
        least = std::min(least, limit);
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

}  // namespace gale::os
