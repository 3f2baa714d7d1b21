// A spout task's copies of its pending tuples, for replay. They are packed one after another into
// small chunks, so that keeping one touches only memory that is already in the cache.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "wire/codec.hpp"

namespace gale::executor {

class ReplayCopies {
 public:
  struct Handle {
    std::uint32_t chunk = 0;
    std::uint32_t offset = 0;
    std::uint32_t size = 0;  ///< 0 if there is no copy.
  };

  /// The memory that the copies keep in use.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Throws like wire::append_list.
  Handle keep(Values tuple) {
    if (chunks_[current_].bytes.size() >= chunk_size) [[unlikely]]
      start_chunk();
    Chunk& chunk = chunks_[current_];
    const std::size_t offset = chunk.bytes.size();
    wire::append_list(chunk.bytes, tuple);
    const std::size_t size = chunk.bytes.size() - offset;
    bytes_ += size;
    ++chunk.copies;
    return {current_, static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size)};
  }

  /// A msgpack array, valid until the next `keep` or `drop`.
  [[nodiscard]] std::string_view view(Handle copy) const {
    return chunks_[copy.chunk].bytes.view().substr(copy.offset, copy.size);
  }

  void drop(Handle copy) {
    if (copy.size == 0 || --chunks_[copy.chunk].copies > 0) return;
    bytes_ -= chunks_[copy.chunk].bytes.size();
    chunks_[copy.chunk].bytes.clear(4 * chunk_size);
    if (copy.chunk != current_) free_.push_back(copy.chunk);
  }

 private:
  static constexpr std::size_t chunk_size = 4096;

  struct Chunk {
    wire::Buffer bytes;
    std::uint32_t copies = 0;
  };

  void start_chunk() {
    if (free_.empty()) {
      free_.push_back(static_cast<std::uint32_t>(chunks_.size()));
      chunks_.emplace_back().bytes.room(chunk_size + (chunk_size / 8));
    }
    current_ = free_.back();
    free_.pop_back();
  }

  std::vector<Chunk> chunks_{1};
  std::vector<std::uint32_t> free_;
  std::uint32_t current_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace gale::executor
