// A bolt executor's place in a batch. It cuts the batch into slices for `execute`, and knows each
// row's roots and edge id. A kept input can stand in for a batch of one row.
#pragma once

#include <gale/abi.h>

#include <cstdint>
#include <span>

#include "executor/kept_input.hpp"
#include "routing/ack_batcher.hpp"
#include "topology/layout.hpp"
#include "wire/batch.hpp"

namespace gale::executor {

class InputCursor {
 public:
  explicit InputCursor(const topology::Layout& layout) : layout_(layout) {}

  /// What is passed must stay as it is until the cursor is done. Throws if it does not fit the plan.
  void start(const wire::Batch& batch, std::uint32_t task);
  void start(const KeptInput& input);
  void abandon() { runs_ = {}; }

  [[nodiscard]] bool is_done() const { return runs_.empty(); }
  [[nodiscard]] std::uint32_t task() const { return task_; }

  /// Up to `most` rows from here that have one origin. Offsets below count from its first.
  gale_batch slice(std::uint32_t most);

  /// That of the rows from there to `end_of_descent`. It is quickest when offsets only rise, as they do
  /// within a call.
  wire::Descent descent_at(std::uint32_t offset) {
    if (offset - peek_start_ >= peek_rows_) [[unlikely]]
      seek(offset);
    return peek_descent_.from_row(offset - peek_start_);
  }
  [[nodiscard]] std::uint32_t end_of_descent() const { return peek_start_ + peek_rows_; }
  [[nodiscard]] std::uint32_t edge() const { return runs_.front().origin.edge; }
  /// Calls `visit(root, count)` for each stretch of the next rows that has one origin. See
  /// wire::Descent::root.
  template <class Visit>
  void for_each_run(std::uint32_t rows, Visit visit) const {
    std::uint32_t done = done_in_run_;
    for (auto run = runs_.begin(); rows > 0; ++run) {
      const std::uint32_t count = std::min(rows, run->rows - std::exchange(done, 0));
      visit(descent_of(*run).root, count);
      rows -= count;
    }
  }
  void keep(std::uint32_t offset, KeptInput& kept);

  /// Moves on, acking the rows if `acks` is given.
  void advance(std::uint32_t rows, routing::AckBatcher* acks);

 private:
  void seek(std::uint32_t offset);
  void peek_at(const wire::Run* run, std::uint32_t start, std::uint32_t done);
  [[nodiscard]] wire::Descent descent_of(const wire::Run& run) const {
    return batch_ != nullptr ? batch_->descent(run) : wire::Descent::of(kept_->roots);
  }
  [[nodiscard]] std::uint32_t width_of(const wire::Run& run) const {
    return static_cast<std::uint32_t>(layout_.stream_of(run.origin.edge).fields.size());
  }

  const topology::Layout& layout_;
  const wire::Batch* batch_ = nullptr;
  const KeptInput* kept_ = nullptr;
  wire::Decoder kept_decoder_;
  wire::Run kept_run_;

  std::uint32_t task_ = 0;
  std::uint64_t seed_ = 0;
  std::span<const wire::Run> runs_;  ///< From the one that has the next row.
  std::uint32_t done_in_run_ = 0;
  std::uint32_t row_ = 0;
  const Value* values_ = nullptr;
  std::uint32_t width_ = 0;  ///< The slice's.

  const wire::Run* peek_ = nullptr;
  std::uint32_t peek_start_ = 0;
  std::uint32_t peek_rows_ = 0;
  wire::Descent peek_descent_;
};

}  // namespace gale::executor
