#include "raw_bytes.hpp"

namespace gale::file {
namespace {

constexpr std::size_t remembered_bytes = 1024;

}  // namespace

FileBytes::FileBytes(Descriptor file, bool follow)
    : RawBytes(std::move(file)), origin_(::lseek(descriptor().get(), 0, SEEK_CUR)), follow_(follow) {}

void FileBytes::seek(std::uint64_t offset) {
  if (follow_) first_bytes_ = descriptor().read_at(0, std::min<std::uint64_t>(offset, remembered_bytes));
  RawBytes::seek(offset);
}

std::size_t FileBytes::produce(std::span<char> room) {
  const ssize_t count =
      ::pread(descriptor().get(), room.data(), room.size(), origin_ + static_cast<off_t>(offset()));
  if (count < 0) throw_errno("cannot read");
  // Checked after reading, so that bytes of new content are never taken for more of the old.
  rewritten_ = follow_ && was_rewritten();
  if (follow_ ? rewritten_ : count == 0) {
    end();
    return 0;
  }
  if (follow_)
    first_bytes_.append(room.data(), std::min<std::size_t>(count, remembered_bytes - first_bytes_.size()));
  return advance(count);
}

bool FileBytes::was_rewritten() const {
  return rewritten_ || descriptor().size() < offset() ||
         descriptor().read_at(0, first_bytes_.size()) != first_bytes_;
}

std::size_t StreamBytes::produce(std::span<char> room) {
  if (!descriptor().is_ready_for(POLLIN)) return 0;
  const ssize_t count = ::read(descriptor().get(), room.data(), room.size());
  if (count < 0 && errno != EAGAIN && errno != EINTR) throw_errno("cannot read");
  if (count == 0) end();
  return advance(std::max<ssize_t>(count, 0));
}

}  // namespace gale::file
