// A note that the writers of one output share, in a small file that outlives a killed process.
// Read and change it only while holding the output's Lock.
#pragma once

#include <fcntl.h>
#include <sys/file.h>

#include <array>
#include <cstdint>
#include <string>

#include "descriptor.hpp"

namespace gale::file {

/// Keeps out whoever opened the same file separately, in this process or another.
class Lock {
 public:
  enum class Wait : std::uint8_t { yes, no };

  /// `file` must stay open for as long as the lock lives.
  Lock(const Descriptor& file, Wait wait) : fd_(file.get()) {
    while (::flock(fd_, LOCK_EX | (wait == Wait::no ? LOCK_NB : 0)) != 0) {
      if (errno == EINTR) continue;
      if (errno != EWOULDBLOCK) throw_errno("cannot lock the output");
      fd_ = -1;
      break;
    }
  }
  Lock(Lock&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() {
    if (held()) ::flock(fd_, LOCK_UN);
  }

  [[nodiscard]] bool held() const { return fd_ >= 0; }

 private:
  int fd_;
};

struct Note {
  // A write that has begun and is not known to be complete; `end` is 0 if there is none.
  std::uint64_t inode = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::array<char, 32> first_bytes{};
  /// A hash of the CSV header that went to an output which cannot be read back; 0 if none did.
  std::uint64_t header = 0;
};

class Ledger {
 public:
  Ledger() = default;
  /// Look at `descriptor` to see whether the file could be opened.
  explicit Ledger(const std::string& path)
      : file_(::open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR)) {}

  /// The ledger that all tasks of a run have for `output`, in the run's own folder.
  static Ledger in_scratch(const std::string& scratch, const Status& output) {
    Ledger ledger(scratch + "/output-" + std::to_string(output.st_dev) + "-" + std::to_string(output.st_ino));
    if (!ledger.file_) throw_errno("cannot create a file in '" + scratch + "'");
    return ledger;
  }

  [[nodiscard]] const Descriptor& descriptor() const { return file_; }

  /// Other writers then have a new ledger under its name, or none.
  [[nodiscard]] bool was_removed() const {
    Status status{};
    return ::fstat(file_.get(), &status) != 0 || status.st_nlink == 0;
  }

  [[nodiscard]] Note read() const {
    Note note;
    return ::pread(file_.get(), &note, sizeof note, 0) == sizeof note ? note : Note{};
  }
  void write(const Note& note) const {
    if (::pwrite(file_.get(), &note, sizeof note, 0) < 0) throw_errno("cannot note a write");
  }

 private:
  Descriptor file_;
};

}  // namespace gale::file
