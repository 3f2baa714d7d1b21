// Bytes as the system gives them. One thread.
#pragma once

#include <cstdint>
#include <stdexcept>

#include "bytes.hpp"
#include "descriptor.hpp"

namespace gale::file {

/// The bytes stop where their writer was interrupted. Each further read throws it again.
class CutOff : public std::runtime_error {
 public:
  CutOff() : std::runtime_error("the input of an earlier `gale run` broke off within this record") {}
};

class RawBytes : public Bytes {
 public:
  [[nodiscard]] const Descriptor& descriptor() const { return descriptor_; }
  /// Of the next byte that the system is asked for.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  /// Not for StreamBytes.
  virtual void seek(std::uint64_t offset) {
    offset_ = offset;
    start_over();
  }

 protected:
  explicit RawBytes(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}
  std::size_t advance(std::size_t count) {
    offset_ += count;
    return count;
  }

 private:
  Descriptor descriptor_;
  std::uint64_t offset_ = 0;
};

/// A regular file, from where its descriptor stands, which it leaves there. One that is followed ends
/// only when it is truncated or rewritten.
class FileBytes final : public RawBytes {
 public:
  FileBytes(Descriptor file, bool follow);

  void seek(std::uint64_t offset) override;
  /// Makes the file end where its bytes do.
  void stop_following() { follow_ = false; }
  /// True if the file no longer holds what was read from it.
  [[nodiscard]] bool was_rewritten() const;

 private:
  std::size_t produce(std::span<char> room) override;

  off_t origin_;
  bool follow_;
  bool rewritten_ = false;
  std::string first_bytes_;
};

/// Standard input, a pipe or a device. Its flags, which other processes share, stay as they are.
class StreamBytes final : public RawBytes {
 public:
  explicit StreamBytes(Descriptor stream) : RawBytes(std::move(stream)) {}

 private:
  std::size_t produce(std::span<char> room) override;
};

}  // namespace gale::file
