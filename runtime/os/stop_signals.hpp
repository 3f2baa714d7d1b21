// Counts SIGINT, SIGTERM and SIGHUP instead of dying of them. There can be one at a time.
#pragma once

#include <cstdint>

#include "os/wait.hpp"

namespace gale::os {

class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  /// Readable when there are some to collect.
  [[nodiscard]] int descriptor() const { return doorbell_.descriptor(); }
  void collect();
  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  Doorbell doorbell_;
  std::uint64_t count_ = 0;
  Time last_counted_;
};

}  // namespace gale::os
