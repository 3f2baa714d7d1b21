// A count that one thread raises and any thread reads. Raising it costs no more than a plain add.
#pragma once

#include <atomic>
#include <cstdint>

namespace gale::metrics {

class Counter {
 public:
  void add(std::uint64_t amount = 1) { value_.store(get() + amount, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t get() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> value_ = 0;
};

}  // namespace gale::metrics
