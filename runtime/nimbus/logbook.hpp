// Topologies' logs on Nimbus's own disk: a copy of each host's, and what Nimbus has done. Any thread.
#pragma once

#include "base/log.hpp"
#include "os/files.hpp"

namespace gale::nimbus {

class Logbook {
 public:
  struct Line {
    std::string host;
    std::string text;
  };

  explicit Logbook(os::Path folder) : folder_(std::move(folder)) {}

  /// It goes to this process's log too.
  void note(const std::string& topology, gale_level level, std::string_view text) const;
  /// `source` is SUPERVISOR.HOST, whose log now begins at `start`. Bytes that would leave a gap after
  /// that are not taken. Returns the size of the copy.
  [[nodiscard]] std::uint64_t copy(const std::string& topology, const std::string& source,
                                   std::uint64_t start, std::uint64_t offset, std::string_view bytes) const;

  /// The last lines by their time. One without, such as a plugin's output, takes that of its host's next.
  [[nodiscard]] std::vector<Line> tail(const std::string& topology, std::size_t count) const;

 private:
  os::Path folder_;
};

}  // namespace gale::nimbus
