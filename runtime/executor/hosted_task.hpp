// One instance of a plugin, and the host side of its ABI. It belongs to its executor's thread,
// except where abi.h says otherwise.
#pragma once

#include <gale/abi.h>
#include <poll.h>

#include <atomic>
#include <cstdint>
#include <gale/data.hpp>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "checkpoint/task_state.hpp"
#include "control/report.hpp"
#include "executor/partitions.hpp"
#include "metrics/counter.hpp"

namespace gale::executor {

class Executor;

/// What `hold` returns when there is nothing to hold.
inline constexpr std::uint64_t stale_handle = ~std::uint64_t{0};

struct TaskCounters {
  metrics::Counter emitted;
  metrics::Counter executed;
  metrics::Counter acked;
  metrics::Counter failed;
  metrics::Counter dead_lettered;

  [[nodiscard]] control::Counts read() const {
    return {emitted.get(), executed.get(), acked.get(), failed.get(), dead_lettered.get()};
  }
};

/// The executor fills in the calls that differ between spouts and bolts.
struct HostedTask : gale_host {
  HostedTask(Executor& executor, std::uint32_t task_id, std::string task_name);

  static HostedTask& of(gale_host* host) { return *static_cast<HostedTask*>(host); }

  [[nodiscard]] std::uint32_t current_row() const { return __atomic_load_n(&row, __ATOMIC_RELAXED); }
  void ask_to_yield(bool asked = true) { __atomic_store_n(&yield, asked ? 1U : 0U, __ATOMIC_RELAXED); }

  /// What the last call gave as its reason, fit to show.
  [[nodiscard]] std::string reason() const;

  /// Executor::empty_tray for a host call that cannot fail. If this does, the run stops.
  void empty_tray() noexcept;

  /// Runs `act` for an emit, and turns what it throws into a status and a text for `error`.
  template <class Act>
  gale_status answer(Act act) noexcept {
    try {
      act();
      return GALE_OK;
    } catch (...) {
      return refuse();
    }
  }

  Executor& owner;
  const std::uint32_t id;
  const std::string name;  ///< "split[3]"
  void* self = nullptr;
  bool created = false;
  TaskCounters counters;
  Data outcome;  ///< What the running or last call gave to `result`.
  std::string refusal;
  std::optional<checkpoint::TaskState> state;  ///< Only in a run that takes checkpoints.
  std::string state_fault;
  Partitions partitions;
  Millis watermark = before_all_time;
  Millis hold_back = 0;

  // What it should be called for:
  std::atomic<bool> woken = false;
  Time alarm = never;
  std::vector<pollfd> watches;
  std::uint32_t signals = 0;  ///< A bit for each gale_signal that is still to be sent.

  Time resume_at;  ///< The end of its pause.
  std::uint32_t outages = 0;
  std::uint32_t failed_polls = 0;  ///< In a row.
  std::uint32_t dead_letters_in_a_row = 0;

 private:
  gale_status refuse() noexcept;
};

/// Cuts a plugin's text to a length that suits logs and frames, and masks secrets.
std::string presentable(std::string_view text);

}  // namespace gale::executor
