#include "executor/input_cursor.hpp"

#include <algorithm>

namespace gale::executor {

void InputCursor::start(const wire::Batch& batch, std::uint32_t task) {
  std::size_t values = 0;
  wire::Origin origin;
  std::size_t width = 0;
  for (const wire::Run& run : batch.runs()) {
    if (std::exchange(origin, run.origin) != run.origin) width = width_of(run);
    values += run.rows * width;
  }
  if (values != batch.values().size()) throw Error("a batch does not fit its streams");

  batch_ = &batch;
  task_ = task;
  seed_ = batch.head().seed;
  runs_ = batch.runs();
  done_in_run_ = row_ = 0;
  values_ = batch.values().data();
}

void InputCursor::start(const KeptInput& input) {
  batch_ = nullptr;
  kept_ = &input;
  kept_run_ = {.rows = 1, .origin = input.origin};
  task_ = input.task;
  seed_ = input.seed;
  runs_ = {&kept_run_, 1};
  done_in_run_ = 0;
  row_ = input.row;
  values_ = kept_decoder_.decode(input.tuple.view()).data();
}

gale_batch InputCursor::slice(std::uint32_t most) {
  const wire::Run& first = runs_.front();
  std::uint32_t rows = first.rows - done_in_run_;
  peek_at(&first, 0, done_in_run_);
  for (const wire::Run& run : runs_.subspan(1)) {
    if (rows >= most || run.origin != first.origin) break;
    rows += run.rows;
  }
  width_ = width_of(first);
  return {sizeof(gale_batch),
          layout_.input_of(first.origin.edge),
          first.origin.task,
          std::min(rows, most),
          width_,
          values_};
}

void InputCursor::seek(std::uint32_t offset) {
  if (offset < peek_start_) peek_at(runs_.data(), 0, done_in_run_);
  while (offset - peek_start_ >= peek_rows_) peek_at(peek_ + 1, peek_start_ + peek_rows_, 0);
}

void InputCursor::peek_at(const wire::Run* run, std::uint32_t start, std::uint32_t done) {
  peek_ = run;
  peek_start_ = start;
  peek_rows_ = run->rows - done;
  peek_descent_ = descent_of(*run).from_row(done);
}

void InputCursor::keep(std::uint32_t offset, KeptInput& kept) {
  const wire::Descent descent = descent_at(offset);
  kept.roots.assign(descent.roots().begin(), descent.roots().end());
  kept.task = task_;
  kept.origin = runs_.front().origin;
  kept.seed = seed_;
  kept.row = row_ + offset;
  kept.attempts = batch_ != nullptr ? 0 : kept_->attempts;
  kept.owed = batch_ == nullptr && kept_->owed;
  kept.entangled = false;
  kept.replayed = batch_ != nullptr ? Data() : kept_->replayed;
  wire::append_list(kept.tuple, {values_ + (std::size_t{offset} * width_), width_});
}

void InputCursor::advance(std::uint32_t rows, routing::AckBatcher* acks) {
  values_ += std::size_t{rows} * width_;
  while (rows > 0) {
    const wire::Run& run = runs_.front();
    const std::uint32_t step = std::min(rows, run.rows - done_in_run_);
    if (acks != nullptr) acks->add(descent_of(run).from_row(done_in_run_), seed_, task_, row_, row_ + step);
    row_ += step;
    rows -= step;
    done_in_run_ += step;
    if (done_in_run_ < run.rows) break;
    done_in_run_ = 0;
    runs_ = runs_.subspan(1);
  }
  if (!is_done()) peek_at(runs_.data(), 0, done_in_run_);
}

}  // namespace gale::executor
