// SIGINT, SIGTERM and SIGHUP. A terminal or systemd sends them to a whole group, in which `gale` acts
// on them and its workers must live on to drain.
#pragma once

#include <cstdint>

#include "os/wait.hpp"

namespace gale::os {

/// Counts them instead of dying of them. There can be one at a time.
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

/// While it lives, they wait for this thread, and for the processes that it starts until those call
/// `shrug_off_stop_signals`.
class StopSignalsHeld {
 public:
  StopSignalsHeld();
  StopSignalsHeld(const StopSignalsHeld&) = delete;
  StopSignalsHeld& operator=(const StopSignalsHeld&) = delete;
  ~StopSignalsHeld();
};

/// They do nothing from now on, nor do SIGPIPE and SIGXFSZ, so that a write fails with its reason.
/// Programs that this one starts get the defaults.
void shrug_off_stop_signals();

}  // namespace gale::os
