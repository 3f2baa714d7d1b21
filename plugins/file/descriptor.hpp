// An open file that closes itself, and what is known about files by their status.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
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
  /// Fewer bytes at the end of the file, and none if it cannot be read.
  [[nodiscard]] std::string read_at(off_t offset, std::size_t size) const {
    std::string bytes(size, '\0');
    bytes.resize(std::max<ssize_t>(::pread(fd_, bytes.data(), size, offset), 0));
    return bytes;
  }

 private:
  int fd_ = -1;
};

}  // namespace gale::file
