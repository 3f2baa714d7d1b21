// A spout task's copies of its pending tuples, for replay. They lie one after another in small chunks, which
// are used again, so that keeping one touches only memory that is already in the cache.
#pragma once

#include <cstdint>
#include <gale/detail/deep_copy.hpp>
#include <vector>

#include "wire/buffer.hpp"

namespace gale::executor {

class ReplayCopies {
 public:
  struct Handle {
    const Value* values = nullptr;  ///< Null if there is no copy. They stay until it is dropped.
    std::uint32_t chunk = 0;
  };

  /// The memory that the copies keep in use.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// The tuple must be within the limits.
  Handle keep(Values tuple) {
    char* const place = take_room(tuple.size_bytes() + gale::detail::room_behind(tuple), 1);
    char* room = place + tuple.size_bytes();
    return {gale::detail::copy_deeply(tuple, place, room), current_};
  }

  /// Keeps as many of the first tuples as fill a chunk, and takes them off. `viewed` is where their strings
  /// and bytes begin, which lie in order. Returns the first's handle, which the others follow, and their
  /// number.
  std::pair<Handle, std::uint32_t> keep_some(Values& values, std::size_t width, const char*& viewed) {
    std::uint32_t tuples = 0;
    std::size_t count = 0;
    std::size_t bytes = 0;
    for (; count < values.size() && (count * sizeof(Value)) + bytes < chunk_size; ++tuples, count += width) {
      for (const Value& value : values.subspan(count).first(width))
        bytes += gale::detail::has_bytes(value) ? value.size : 0;
    }
    char* const place = take_room((count * sizeof(Value)) + gale::detail::padded(bytes), tuples);
    char* const room = place + (count * sizeof(Value));
    std::memcpy(room, viewed, bytes);
    auto* copy = reinterpret_cast<Value*>(place);
    for (Value value : values.first(count)) {
      if (gale::detail::has_bytes(value)) value.as.bytes = room + (value.as.bytes - viewed);
      new (copy++) Value(value);
    }
    values = values.subspan(count);
    viewed += bytes;
    return {{reinterpret_cast<const Value*>(place), current_}, tuples};
  }

  void drop(Handle copy) {
    if (copy.values == nullptr || --chunks_[copy.chunk].copies > 0) return;
    bytes_ -= chunks_[copy.chunk].bytes.size();
    chunks_[copy.chunk].bytes.clear(8 * chunk_size);
    if (copy.chunk != current_) free_.push_back(copy.chunk);
  }

 private:
  /// One slow tuple keeps its whole chunk in use.
  static constexpr std::size_t chunk_size = 4096;

  struct Chunk {
    wire::Buffer bytes;  ///< It grows only while it is empty.
    std::uint32_t copies = 0;
  };

  char* take_room(std::size_t size, std::uint32_t copies) {
    const wire::Buffer& last = chunks_[current_].bytes;
    if (chunks_[current_].copies > 0 && (last.spare() < size || last.size() >= chunk_size)) start_chunk();
    Chunk& chunk = chunks_[current_];
    char* const place =
        chunk.bytes.room(chunk.copies == 0 ? std::max(size, chunk_size + (chunk_size / 4)) : 0);
    chunk.bytes.extend_to(place + size);
    chunk.copies += copies;
    bytes_ += size;
    return place;
  }

  void start_chunk() {
    if (free_.empty()) {
      free_.push_back(static_cast<std::uint32_t>(chunks_.size()));
      chunks_.emplace_back();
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
