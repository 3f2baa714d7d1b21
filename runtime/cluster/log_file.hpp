// A topology's log on one host, and Nimbus's copy of it. Processes append to it at any time, so it is never
// renamed or cut: the disk space of its old part is given back, and a line keeps its offset for good.
#pragma once

#include "base/log.hpp"
#include "os/files.hpp"

namespace gale::cluster {

class LogFile {
 public:
  static constexpr std::uint64_t kept_bytes = 16 << 20U;

  /// Makes the file if there is none.
  explicit LogFile(const os::Path& path);

  [[nodiscard]] std::uint64_t size() const;
  /// Where the part that is kept begins.
  [[nodiscard]] std::uint64_t start() const;
  [[nodiscard]] std::string read(std::uint64_t offset, std::size_t most) const;
  void write(std::uint64_t offset, std::string_view bytes) const;
  /// Frees all but the last `kept_bytes`.
  void trim() const;

 private:
  std::string path_;
  os::Descriptor file_;
};

/// Adds a line such as log::write makes. A failure to do so is only logged.
void append_to_log(const os::Path& path, gale_level level, std::string_view text);

}  // namespace gale::cluster
