// The inputs that a bolt executor's tasks hold, by handle, and their timeouts.
//
// Holding reads no clock. Instead a sweep every tenth of a second starts the new ones' clocks and
// finds the expired, so a timeout comes up to two sweeps late and never early.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "base/clock.hpp"
#include "executor/kept_input.hpp"

namespace gale::executor {

class HeldInputs {
 public:
  using Handle = std::uint64_t;

  explicit HeldInputs(Duration timeout) : timeout_(timeout) {}

  [[nodiscard]] bool empty() const { return free_.size() == slots_.size(); }

  /// The input is for the caller to fill in. A queued one's clock waits for `touch`.
  Handle add(bool queued);
  /// Null if the handle is stale. Inputs stay where they are until removed.
  KeptInput* find(Handle handle);
  void touch(Handle handle);
  void remove(Handle handle);

  /// Leaves out the orphans.
  template <class Visit>
  void for_each(Visit visit) {
    if (empty()) return;
    for (Slot& slot : slots_) {
      if (slot.state != State::free && !slot.orphan) visit(slot.input);
    }
  }

  /// After a recovery their roots have failed. They stay as anchors, but settling them does nothing.
  void orphan_all();
  [[nodiscard]] bool is_orphan(Handle handle) const {
    return slots_[static_cast<std::uint32_t>(handle)].orphan;
  }

  /// Lets `passed` go by on the inputs' clocks. Returns those that have timed out.
  std::vector<Handle> age(Duration passed);
  [[nodiscard]] Duration until_next_sweep() const { return next_sweep_ - clock_; }

 private:
  enum class State : std::uint8_t { free, queued, touched, timed };
  struct Slot {
    KeptInput input;
    std::uint32_t generation = 1;
    State state = State::free;
    bool orphan = false;
    Duration deadline{0};
  };

  Slot* slot_of(Handle handle);

  Duration timeout_;
  Duration clock_{0};
  Duration next_sweep_{0};
  std::deque<Slot> slots_;
  std::vector<std::uint32_t> free_;
};

}  // namespace gale::executor
