#include "budget.hpp"

#include <absl/time/time.h>

#include <cstdlib>
#include <ctime>

namespace gale::lua {
namespace {

Duration read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec);
}

}  // namespace

// Processor time does not blame the code for a busy or suspended machine. It takes a system call, so
// it is read only when the coarse clock has moved, every few milliseconds.
void Budget::check_time() {
  if (const Duration tick = read_clock(CLOCK_MONOTONIC_COARSE); std::exchange(last_tick_, tick) != tick) {
    const Duration spent = read_clock(CLOCK_THREAD_CPUTIME_ID);
    if (!started_) started_ = spent;
    if (spent - *started_ > limits_.processor_time) overrun_ = &Budget::time_overrun;
  }
  if (is_overrun()) throw Reject(overrun());
}

void Budget::claim(std::size_t bytes) {
  if (!has_room(bytes)) {
    note_refusal();
    throw Reject(overrun());
  }
  used_ += bytes;
}

void* Budget::allocate(void* self, void* block, std::size_t old_size, std::size_t size) {
  auto& budget = *static_cast<Budget*>(self);
  if (block == nullptr) old_size = 0;  // Lua passes the kind of object in its place
  if (size > old_size && budget.binds_lua_ && !budget.has_room(size - old_size)) return nullptr;
  void* moved = nullptr;
  if (size == 0) {
    std::free(block);
  } else {
    moved = block == nullptr ? std::malloc(size) : std::realloc(block, size);
    if (moved == nullptr) return nullptr;
  }
  budget.used_ = budget.used_ - old_size + size;
  return moved;
}

std::string Budget::time_overrun() const {
  return "stopped after running for " + absl::FormatDuration(absl::FromChrono(limits_.processor_time)) +
         " on one tuple";
}

std::string Budget::memory_overrun() const {
  return "stopped for needing more than " + std::to_string(limits_.memory >> 20U) + " MiB for one tuple";
}

Value Arena::copy_of(Value value) {
  if (value.is(GALE_STRING) || value.is(GALE_BYTES)) {
    value.as.bytes = copy(value.bytes()).data();
  } else if (value.is(GALE_LIST) || value.is(GALE_MAP)) {
    const std::span<Value> items = values(value.items().size());
    std::ranges::transform(value.items(), items.begin(), [&](Value item) { return copy_of(item); });
    value.as.items = items.data();
  }
  return value;
}

}  // namespace gale::lua
