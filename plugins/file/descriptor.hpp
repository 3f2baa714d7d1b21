// An open file that closes itself, and what is known about files by their status.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <gale/errors.hpp>
#include <string>
#include <system_error>
#include <utility>

namespace gale::file {

/// Throws "`what`: the text of errno": Unavailable if the disk is full, else Fatal.
[[noreturn]] inline void throw_errno(const std::string& what) {
  const int error = errno;
  const std::string text = what + ": " + std::generic_category().message(error);
  if (error == ENOSPC || error == EDQUOT || error == EFBIG) throw Unavailable(text);
  throw Fatal(text);
}

using Status = struct stat;
/// Stays the same when a file is renamed.
using Identity = std::pair<dev_t, ino_t>;

inline Identity identity_of(const Status& status) { return {status.st_dev, status.st_ino}; }
inline std::int64_t modified_at(const Status& status) {
  return static_cast<std::int64_t>((static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000) +
                                   status.st_mtim.tv_nsec);
}

class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept { std::swap(fd_, other.fd_); }
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() {
    if (*this) ::close(fd_);
  }

  explicit operator bool() const { return fd_ >= 0; }
  [[nodiscard]] int get() const { return fd_; }
  /// Opening this gives the same file with flags and an offset of its own.
  [[nodiscard]] std::string alias() const { return "/proc/self/fd/" + std::to_string(fd_); }

  [[nodiscard]] Status status() const {
    Status status{};
    if (::fstat(fd_, &status) != 0) throw_errno("cannot examine an open file");
    return status;
  }
  [[nodiscard]] std::uint64_t size() const { return status().st_size; }
  /// Takes the events of poll(2), and does not wait.
  [[nodiscard]] bool is_ready_for(std::int16_t events) const {
    pollfd wanted{fd_, events, 0};
    return ::poll(&wanted, 1, 0) > 0;
  }
  /// Fewer bytes at the end of the file, and none if it cannot be read.
  [[nodiscard]] std::string read_at(std::uint64_t offset, std::size_t size) const {
    std::string bytes(size, '\0');
    bytes.resize(std::max<ssize_t>(::pread(fd_, bytes.data(), size, static_cast<off_t>(offset)), 0));
    return bytes;
  }
  /// If it returns false, errno says why.
  [[nodiscard]] bool write_at(std::uint64_t offset, std::string_view bytes) const {
    return write_with(bytes, [&](std::string_view rest) {
      return ::pwrite(fd_, rest.data(), rest.size(), static_cast<off_t>(offset + bytes.size() - rest.size()));
    });
  }
  [[nodiscard]] bool write(std::string_view bytes) const {
    return write_with(bytes, [&](std::string_view rest) { return ::write(fd_, rest.data(), rest.size()); });
  }
  /// After a failure the data may be gone, so trying again would prove nothing.
  void sync(const std::string& name) const {
    if (::fdatasync(fd_) != 0)
      throw Fatal("cannot save '" + name + "': " + std::generic_category().message(errno));
  }

 private:
  template <class Write>
  static bool write_with(std::string_view bytes, Write write_some) {
    while (!bytes.empty()) {
      const ssize_t count = write_some(bytes);
      if (count < 0 && errno != EINTR) return false;
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
    return true;
  }

  int fd_ = -1;
};

}  // namespace gale::file
