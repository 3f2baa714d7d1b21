// What one pipe has given, kept on disk. One thread.
//
// It is a folder of numbered segments. One that is dropped leaves its digest behind, so that a pipe which
// gives the same bytes again can be recognised. The first and the last are never dropped.
#pragma once

#include <cstdint>
#include <filesystem>
#include <gale/task.hpp>
#include <optional>
#include <set>
#include <span>

#include "descriptor.hpp"

namespace gale::file {

class Feed {
 public:
  static constexpr std::uint64_t segment_bytes = std::uint64_t{4} << 20U;

  /// Creates the folder if it is missing.
  explicit Feed(std::filesystem::path folder);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Adds some of what `source` has, which must poll as readable. Returns false at its end.
  bool pull(const Descriptor& source);
  /// Notes that its source has ended.
  void complete() const { static_cast<void>(open("complete", O_WRONLY | O_CREAT)); }
  [[nodiscard]] bool is_complete() const { return std::filesystem::exists(folder_ / "complete"); }
  /// Reads within one segment. Throws if that was dropped.
  std::size_t read(std::uint64_t offset, std::span<char> room);
  [[nodiscard]] std::string read(std::uint64_t offset, std::uint64_t most);

  [[nodiscard]] bool holds(std::uint64_t offset) const { return held_.contains(offset / segment_bytes); }
  [[nodiscard]] bool is_whole() const { return held_.size() * segment_bytes >= size_; }
  /// Of the full segment that holds `offset`.
  [[nodiscard]] std::uint64_t digest_at(std::uint64_t offset);
  /// Drops the segments that lie wholly within the range.
  void drop(std::uint64_t from, std::uint64_t to);
  /// Has what a resume from near the end needs synced with the next checkpoint.
  void sync(const Task& task);

  void rename(const std::filesystem::path& folder);
  void remove() const;

 private:
  [[nodiscard]] Descriptor open(const std::string& name, int flags) const;

  std::filesystem::path folder_;
  std::set<std::uint64_t> held_;
  std::uint64_t size_ = 0;
  std::uint64_t synced_ = 0;
  Descriptor digests_;
  Descriptor writing_;  // the last segment, unless it is full
  Descriptor reading_;
  std::optional<std::uint64_t> reading_segment_;
  std::string unwritten_;  // read from what cannot be spliced
};

}  // namespace gale::file
