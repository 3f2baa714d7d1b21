// Bytes as the system gives them. One thread. Each class borrows its descriptor.
#pragma once

#include <cstdint>

#include "bytes.hpp"
#include "descriptor.hpp"

namespace gale::file {

/// A regular file. One that is followed ends only when it is truncated or rewritten.
class FileBytes final : public Bytes {
 public:
  FileBytes(const Descriptor& file, bool follow) : file_(file), follow_(follow) {}

  void seek(std::uint64_t offset);
  /// Makes the file end where its bytes do.
  void stop_following() { follow_ = false; }
  /// True if the file no longer holds what was read from it.
  [[nodiscard]] bool was_rewritten() const;

 private:
  std::size_t produce(std::span<char> room) override;

  const Descriptor& file_;
  bool follow_;
  bool rewritten_ = false;
  std::uint64_t offset_ = 0;
  std::string first_bytes_;
};

/// Standard input, a pipe or a device. Its flags, which other processes share, stay as they are.
class StreamBytes final : public Bytes {
 public:
  explicit StreamBytes(const Descriptor& stream) : stream_(stream) {}

 private:
  std::size_t produce(std::span<char> room) override;

  const Descriptor& stream_;
};

}  // namespace gale::file
