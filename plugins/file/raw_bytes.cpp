#include "raw_bytes.hpp"

#include <poll.h>

namespace gale::file {

void FileBytes::seek(std::uint64_t offset) {
  offset_ = offset;
  start_over();
}

std::size_t FileBytes::produce(std::span<char> room) {
  const ssize_t count = ::pread(file_.get(), room.data(), room.size(), static_cast<off_t>(offset_));
  if (count < 0) throw_errno("cannot read");
  // Checked after reading, so that bytes of new content are never taken for more of the old.
  rewritten_ = follow_ && was_rewritten();
  if (follow_ ? rewritten_ : count == 0) {
    end();
    return 0;
  }
  constexpr std::size_t remembered = 1024;
  if (follow_)
    first_bytes_.append(room.data(), std::min<std::size_t>(count, remembered - first_bytes_.size()));
  offset_ += count;
  return count;
}

bool FileBytes::was_rewritten() const {
  return rewritten_ || std::cmp_less(file_.status().st_size, offset_) ||
         file_.read_at(0, first_bytes_.size()) != first_bytes_;
}

std::size_t StreamBytes::produce(std::span<char> room) {
  pollfd readable{stream_.get(), POLLIN, 0};
  if (::poll(&readable, 1, 0) <= 0) return 0;
  const ssize_t count = ::read(stream_.get(), room.data(), room.size());
  if (count < 0 && errno != EAGAIN && errno != EINTR) throw_errno("cannot read");
  if (count == 0) end();
  return std::max<ssize_t>(count, 0);
}

}  // namespace gale::file
