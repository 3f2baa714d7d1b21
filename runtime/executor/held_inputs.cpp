#include "executor/held_inputs.hpp"

namespace gale::executor {
namespace {

constexpr Duration sweep_interval = 100ms;

HeldInputs::Handle handle_of(std::size_t slot, std::uint32_t generation) {
  return std::uint64_t{generation} << 32U | slot;
}

}  // namespace

HeldInputs::Handle HeldInputs::add(bool queued) {
  if (free_.empty()) {
    free_.push_back(static_cast<std::uint32_t>(slots_.size()));
    slots_.emplace_back();
  }
  const std::uint32_t index = free_.back();
  free_.pop_back();
  Slot& slot = slots_[index];
  slot.state = queued ? State::queued : State::touched;
  slot.orphan = false;
  return handle_of(index, slot.generation);
}

HeldInputs::Slot* HeldInputs::slot_of(Handle handle) {
  const auto index = static_cast<std::uint32_t>(handle);
  if (index >= slots_.size()) return nullptr;
  Slot& slot = slots_[index];
  return slot.state != State::free && handle == handle_of(index, slot.generation) ? &slot : nullptr;
}

KeptInput* HeldInputs::find(Handle handle) {
  Slot* slot = slot_of(handle);
  return slot != nullptr ? &slot->input : nullptr;
}

void HeldInputs::touch(Handle handle) {
  if (Slot* slot = slot_of(handle)) slot->state = State::touched;
}

void HeldInputs::remove(Handle handle) {
  Slot* slot = slot_of(handle);
  if (slot == nullptr) return;
  slot->state = State::free;
  slot->input.tuple.clear(1024);
  if (++slot->generation == 0) slot->generation = 1;
  free_.push_back(static_cast<std::uint32_t>(handle));
}

void HeldInputs::orphan_all() {
  for (Slot& slot : slots_) {
    slot.orphan |= !slot.input.roots.empty();
    slot.input.roots.clear();
  }
}

std::vector<HeldInputs::Handle> HeldInputs::age(Duration passed) {
  std::vector<Handle> expired;
  clock_ += passed;
  if (empty() || clock_ < next_sweep_) return expired;
  next_sweep_ = clock_ + sweep_interval;
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    Slot& slot = slots_[index];
    if (slot.state == State::touched) {
      slot.state = State::timed;
      slot.deadline = clock_ + timeout_;
    } else if (slot.state == State::timed && clock_ >= slot.deadline) {
      expired.push_back(handle_of(index, slot.generation));
    }
  }
  return expired;
}

}  // namespace gale::executor
