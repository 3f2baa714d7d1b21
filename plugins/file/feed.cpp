#include "feed.hpp"

#include <fcntl.h>

#include <charconv>

#include "digest.hpp"
#include "paths.hpp"

namespace gale::file {

Feed::Feed(std::filesystem::path folder) : folder_(std::move(folder)) {
  make_folder(folder_);
  digests_ = open("digests", O_RDWR | O_CREAT);
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    std::uint64_t segment = 0;
    if (std::from_chars(name.data(), name.data() + name.size(), segment).ec != std::errc()) continue;
    held_.insert(segment);
    size_ = std::max(size_, (segment * segment_bytes) + entry.file_size());
  }
}

Descriptor Feed::open(const std::string& name, int flags) const {
  Descriptor file(::open((folder_ / name).c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) throw_errno("cannot open the kept input '" + (folder_ / name).string() + "'");
  return file;
}

bool Feed::pull(const Descriptor& source) {
  if (!writing_) writing_ = open(std::to_string(size_ / segment_bytes), O_WRONLY | O_CREAT);
  held_.insert(size_ / segment_bytes);
  auto at = static_cast<off_t>(size_ % segment_bytes);
  const std::size_t most = std::min<std::uint64_t>(segment_bytes - at, std::size_t{1} << 20U);
  ssize_t count = 0;
  if (S_ISFIFO(source.status().st_mode)) {
    // The bytes leave the pipe only as they enter the file, whenever the process is killed.
    count = ::splice(source.get(), nullptr, writing_.get(), &at, most, SPLICE_F_NONBLOCK);
  } else {
    if (unwritten_.empty()) {
      unwritten_.resize(std::min<std::size_t>(most, std::size_t{128} << 10U));
      count = ::read(source.get(), unwritten_.data(), unwritten_.size());
      unwritten_.resize(std::max<ssize_t>(count, 0));
    }
    if (!unwritten_.empty()) count = ::pwrite(writing_.get(), unwritten_.data(), unwritten_.size(), at);
    unwritten_.erase(0, std::max<ssize_t>(count, 0));
  }
  if (count < 0 && errno != EAGAIN && errno != EINTR) {
    throw_errno("cannot read it into '" + folder_.string() + "'");
  }
  size_ += std::max<ssize_t>(count, 0);
  if (count > 0 && size_ % segment_bytes == 0) writing_ = Descriptor();
  return count != 0;
}

std::size_t Feed::read(std::uint64_t offset, std::span<char> room) {
  if (reading_segment_ != offset / segment_bytes) {
    reading_ = open(std::to_string(offset / segment_bytes), O_RDONLY);
    reading_segment_ = offset / segment_bytes;
  }
  const ssize_t count =
      ::pread(reading_.get(), room.data(), room.size(), static_cast<off_t>(offset % segment_bytes));
  if (count < 0) throw_errno("cannot read the input that is kept in '" + folder_.string() + "'");
  if (count == 0) throw Mismatch("a part of the input that was kept in '" + folder_.string() + "' is lost");
  return count;
}

std::string Feed::read(std::uint64_t offset, std::uint64_t most) {
  std::string bytes(std::min({most, size_ - offset, segment_bytes}), '\0');
  if (!bytes.empty()) bytes.resize(read(offset, std::span(bytes)));
  return bytes;
}

std::uint64_t Feed::digest_at(std::uint64_t offset) {
  const std::uint64_t segment = offset / segment_bytes;
  std::uint64_t hash = 0;
  if (!holds(offset)) {
    digests_.read_at(segment * sizeof hash, sizeof hash).copy(reinterpret_cast<char*>(&hash), sizeof hash);
    return hash;
  }
  std::array<char, std::size_t{64} << 10U> block{};
  for (std::uint64_t at = 0; at < segment_bytes; at += block.size()) {
    hash = digest({block.data(), read((segment * segment_bytes) + at, std::span(block))}, hash);
  }
  return hash;
}

void Feed::drop(std::uint64_t from, std::uint64_t to) {
  auto next = held_.lower_bound(std::max<std::uint64_t>((from + segment_bytes - 1) / segment_bytes, 1));
  for (; next != held_.end() && *next < to / segment_bytes && *next != *held_.rbegin();
       next = held_.erase(next)) {
    const std::uint64_t hash = digest_at(*next * segment_bytes);
    // On a full disk the digest may not fit; the room is needed more.
    static_cast<void>(
        digests_.write_at(*next * sizeof hash, {reinterpret_cast<const char*>(&hash), sizeof hash}));
    ::unlink((folder_ / std::to_string(*next)).c_str());
  }
}

void Feed::sync(const Task& task) {
  if (synced_ == size_) return;
  // The record at the position may begin in the segment before the last.
  const std::uint64_t last = (size_ - 1) / segment_bytes;
  for (const std::uint64_t segment :
       std::set<std::uint64_t>{0, last - std::min<std::uint64_t>(last, 1), last}) {
    if (segment < synced_ / segment_bytes || !held_.contains(segment)) continue;
    task.sync_for_checkpoint(open(std::to_string(segment), O_RDONLY).get());
  }
  if (!is_whole()) task.sync_for_checkpoint(digests_.get());
  synced_ = size_;
}

void Feed::rename(const std::filesystem::path& folder) {
  if (::rename(folder_.c_str(), folder.c_str()) != 0) throw_errno("cannot rename '" + folder_.string() + "'");
  folder_ = folder;
}

void Feed::remove() const {
  // In one step, so that a kill leaves no feed with parts missing.
  const std::filesystem::path gone = folder_.parent_path() / "gone";
  std::filesystem::remove_all(gone);
  std::filesystem::rename(folder_, gone);
  std::filesystem::remove_all(gone);
}

}  // namespace gale::file
