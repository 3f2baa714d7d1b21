// Bytes being written, and the read-only, shareable form in which they travel.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace gale::wire {

/// Copies share the bytes, and may go to other threads.
struct Frame {
  std::shared_ptr<const void> owner;
  std::string_view bytes;
  bool has_annex =
      false;  ///< The bytes point into more of the owner's memory, so they must stay in the process.
};

/// Unlike std::string, it hands out uninitialised room and gives its memory away without a copy.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { std::free(begin_); }

  [[nodiscard]] char* data() { return begin_; }
  [[nodiscard]] std::size_t size() const { return end_ - begin_; }
  [[nodiscard]] std::size_t capacity() const { return limit_ - begin_; }
  [[nodiscard]] std::size_t spare() const { return limit_ - end_; }
  [[nodiscard]] std::string_view view() const { return {begin_, size()}; }

  /// Where up to `bytes` may be written. Call `extend_to` with the end of what was.
  char* room(std::size_t bytes) {
    if (spare() < bytes) [[unlikely]]
      grow(bytes);
    return end_;
  }
  void extend_to(char* end) { end_ = end; }

  void append(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(room(bytes.size()), bytes.data(), bytes.size());
    end_ += bytes.size();
  }
  template <class T>
    requires std::has_unique_object_representations_v<T>
  void put_all(std::span<const T> items) {
    append({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
  }
  template <class T>
  void put(const T& item) {
    put_all<T>({&item, 1});
  }

  /// Keeps the memory for reuse unless there is more than `keep` bytes of it.
  void clear(std::size_t keep) {
    end_ = begin_;
    if (capacity() > keep) *this = Buffer();
  }

  /// Keeps another buffer where it is, for as long as this one's bytes last.
  void set_annex(Buffer annex) { annex_ = std::make_unique<Buffer>(std::move(annex)); }

  Frame release() &&;

 private:
  void grow(std::size_t bytes);
  void swap(Buffer& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
    std::swap(annex_, other.annex_);
  }

  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
  std::unique_ptr<Buffer> annex_;
};

}  // namespace gale::wire
