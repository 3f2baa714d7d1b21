// How far one input has been read, and how to know it again. A task's position is a list of these.
// Plain data.
#pragma once

#include <gale/data.hpp>
#include <gale/kit/coverage.hpp>
#include <limits>
#include <set>
#include <string>

#include "descriptor.hpp"

namespace gale::file {

/// A record that was reached. Reading goes on by taking it once more, and skipping it.
struct Mark {
  std::uint64_t offset = 0;  ///< In the unpacked UTF-8 text.
  std::uint64_t size = 0;    ///< A last line that had no ending may have grown since.
  std::uint64_t line = 0;    ///< 0 if lines were jumped over.

  friend auto operator<=>(const Mark&, const Mark&) = default;
};

/// A place at which a decoder can begin.
struct Entrance {
  std::uint64_t input = 0;
  std::uint64_t output = 0;
  std::string state;
};
/// One for each decoder, from the raw bytes on; each leads to the next.
using Entrances = std::vector<Entrance>;

struct Progress {
  static constexpr std::uint64_t unknown = std::numeric_limits<std::int64_t>::max();

  kit::Coverage read;
  std::set<Mark> marks;
  std::uint64_t damaged_at = unknown;  ///< Where a damaged file has had its dead letter.
  Entrances entrances;                 ///< To the text before the last mark, if it is decoded.
};

/// Samples of a file's first `size` bytes; all of them, up to 64 KiB.
struct Fingerprint {
  static Fingerprint of(const Descriptor& file, std::uint64_t size);
  [[nodiscard]] bool fits(const Descriptor& file) const {
    return file.size() >= size && of(file, size).hash == hash;
  }

  std::uint64_t size = 0;
  std::uint64_t hash = 0;
};

struct Bookmark {
  enum class Kind : std::uint8_t { file, renamed_file, stream };

  static Bookmark from(Value saved);
  [[nodiscard]] Data to_data() const;
  /// Adds what another task has saved of the same input.
  void merge(const Bookmark& other);
  /// For the bookmark that all tasks' were merged into.
  [[nodiscard]] bool is_finished() const { return progress.read.next_unread({}, 0) >= length; }

  std::string path;
  Kind kind = Kind::file;
  /// Without the device, whose number may change at a reboot. Of a stream, the number of a Spool's input.
  std::uint64_t inode = 0;
  std::int64_t modified = 0;                 ///< Nanoseconds.
  Fingerprint print;                         ///< Of a stream, only the size: that of what was taken.
  std::uint64_t length = Progress::unknown;  ///< Of the text; of a followed file, of what is unread.
  Progress progress;
};

}  // namespace gale::file
