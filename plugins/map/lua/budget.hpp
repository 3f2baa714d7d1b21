// The time and memory that one run may use. One thread.
#pragma once

#include <array>
#include <memory_resource>

#include "program.hpp"

namespace gale::lua {

class Budget {
 public:
  explicit Budget(Limits limits) : limits_(limits) {}

  /// Lua is refused memory only from here to `end`, where it can report that. So passing arguments and
  /// reading results never make it fail.
  void begin() {
    started_.reset();
    overrun_ = nullptr;
    binds_lua_ = true;
  }
  void end() { binds_lua_ = false; }

  /// Cheap enough for inner loops. These throw Reject, and `check_time` does from then on.
  void check_time();
  void claim(std::size_t bytes);
  void release(std::size_t bytes) { used_ -= bytes; }

  /// Lua's allocator. A refusal is not yet an overrun, since Lua collects its garbage and asks again.
  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t size);
  void note_refusal() { overrun_ = &Budget::memory_overrun; }

  [[nodiscard]] bool is_overrun() const { return overrun_ != nullptr; }
  [[nodiscard]] std::string overrun() const { return (this->*overrun_)(); }
  [[nodiscard]] bool is_crowded() const { return used_ > limits_.memory / 8; }

 private:
  [[nodiscard]] bool has_room(std::size_t bytes) const {
    return used_ <= limits_.memory && bytes <= limits_.memory - used_;
  }
  [[nodiscard]] std::string time_overrun() const;
  [[nodiscard]] std::string memory_overrun() const;

  Limits limits_;
  std::size_t used_ = 0;
  bool binds_lua_ = false;
  Duration last_tick_{};
  std::optional<Duration> started_;
  std::string (Budget::*overrun_)() const = nullptr;
};

/// Room for views and what they view, all freed at once.
class Arena {
 public:
  explicit Arena(Budget& budget) : budget_(budget) {}

  std::span<Value> values(std::size_t count) {
    auto* first = static_cast<Value*>(claim(count * sizeof(Value), alignof(Value)));
    std::uninitialized_default_construct_n(first, count);
    return {first, count};
  }
  std::string_view copy(std::string_view bytes) {
    auto* first = static_cast<char*>(claim(bytes.size(), 1));
    return {first, bytes.copy(first, bytes.size())};
  }
  /// With all that is nested in it.
  Value copy_of(Value value);

  void clear() {
    if (claimed_ == 0) return;
    budget_.release(std::exchange(claimed_, 0));
    memory_.release();
  }

 private:
  void* claim(std::size_t bytes, std::size_t alignment) {
    bytes = std::max<std::size_t>(bytes, 1);
    budget_.claim(bytes);
    claimed_ += bytes;
    return memory_.allocate(bytes, alignment);
  }

  Budget& budget_;
  std::size_t claimed_ = 0;
  std::array<std::byte, 16384> first_block_;
  std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size()};
};

}  // namespace gale::lua
