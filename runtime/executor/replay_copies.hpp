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

  /// Keeps many tuples, which view nothing but `viewed`. The handle is the first's, and the others follow it.
  Handle keep(Values values, std::uint32_t tuples, std::string_view viewed) {
    char* const place = take_room(values.size_bytes() + gale::detail::padded(viewed.size()), tuples);
    char* const bytes = place + values.size_bytes();
    std::memcpy(bytes, viewed.data(), viewed.size());
    auto* copy = reinterpret_cast<Value*>(place);
    for (Value value : values) {
      if (gale::detail::has_bytes(value)) value.as.bytes = bytes + (value.as.bytes - viewed.data());
      new (copy++) Value(value);
    }
    return {reinterpret_cast<const Value*>(place), current_};
  }

  void drop(Handle copy) {
    if (copy.values == nullptr || --chunks_[copy.chunk].copies > 0) return;
    bytes_ -= chunks_[copy.chunk].bytes.size();
    chunks_[copy.chunk].bytes.clear(8 * chunk_size);
    if (copy.chunk != current_) free_.push_back(copy.chunk);
  }

 private:
  static constexpr std::size_t chunk_size = 4096;

  struct Chunk {
    wire::Buffer bytes;  ///< It grows only while it is empty.
    std::uint32_t copies = 0;
  };

  char* take_room(std::size_t size, std::uint32_t copies) {
    if (chunks_[current_].copies > 0 && chunks_[current_].bytes.spare() < size) start_chunk();
    Chunk& chunk = chunks_[current_];
    char* const place = chunk.bytes.room(chunk.copies == 0 ? std::max(size, chunk_size) : 0);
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
