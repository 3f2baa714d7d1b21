// Places in the real code where a fault test can halt a process, to kill it or another one there.
//
// If GALE_FAILURE_POINTS names a folder, a file in it that has a point's name arms that point. Each
// pass takes one byte off the file. The process that finds it empty renames it to NAME.reached, writes
// its id there, and stops itself with SIGSTOP.
#pragma once

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace gale::kit {

inline void failure_point(const char* name) {
  static const char* const folder = secure_getenv("GALE_FAILURE_POINTS");
  if (folder == nullptr) return;
  const std::filesystem::path armed = std::filesystem::path(folder) / name;
  std::error_code missed;
  const std::uintmax_t passes = std::filesystem::file_size(armed, missed);
  if (missed) return;
  if (passes > 0) {
    std::filesystem::resize_file(armed, passes - 1, missed);
    return;
  }
  const std::string reached = armed.string() + ".reached";
  std::filesystem::rename(armed, reached, missed);
  if (missed) return;
  std::ofstream(reached) << ::getpid() << '\n';
  static_cast<void>(std::raise(SIGSTOP));
}

}  // namespace gale::kit
