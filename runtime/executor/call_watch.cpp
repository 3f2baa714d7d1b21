#include "executor/call_watch.hpp"

#include <gale/kit/key_hash.hpp>

namespace gale::executor {

std::uint64_t fingerprint(Values tuple) { return kit::hash_values(tuple) | 1U; }

CallWatch::Position CallWatch::position() const {
  HostedTask* task = task_.load(std::memory_order_acquire);
  if (task == nullptr) return {};
  return {task, kind_, calls_.get(),
          batch_ != nullptr
              ? task->current_row()
              : task->counters.emitted.get() + __atomic_load_n(&task->tray.rows, __ATOMIC_RELAXED)};
}

std::uint64_t CallWatch::row_fingerprint() const {
  const HostedTask* task = task_;
  const gale_batch* batch = batch_;
  if (task == nullptr || batch == nullptr) return 0;
  // What follows the last row is about the whole batch, which points to a row only if it is alone.
  const std::uint32_t row = batch->rows == 1 ? 0 : task->current_row();
  return row < batch->rows ? fingerprint(row_of(*batch, row)) : 0;
}

}  // namespace gale::executor
