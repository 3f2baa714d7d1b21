#include "executor/call_watch.hpp"

#include <gale/kit/key_hash.hpp>

namespace gale::executor {

std::uint64_t fingerprint(Values tuple) { return kit::hash_values(tuple) | 1U; }

CallWatch::Position CallWatch::position() const {
  HostedTask* task = task_.load(std::memory_order_acquire);
  if (task == nullptr) return {};
  return {task, creating_, calls_.get(),
          batch_ != nullptr ? task->current_row() : task->counters.emitted.get()};
}

std::uint64_t CallWatch::row_fingerprint() const {
  const HostedTask* task = task_;
  const gale_batch* batch = batch_;
  if (task == nullptr || batch == nullptr || task->current_row() >= batch->rows) return 0;
  return fingerprint(row_of(*batch, task->current_row()));
}

}  // namespace gale::executor
