// Builds batch frames in place, one after the other.
#pragma once

#include <cstdint>
#include <vector>

#include "wire/batch.hpp"

namespace gale::wire {

struct RowsSize {
  std::uint32_t rows = 0;
  std::uint32_t width = 0;
  std::size_t bound = 0;  ///< See `packed_bound`.
};

class BatchWriter {
 public:
  [[nodiscard]] bool empty() const { return rows_ == 0; }
  /// What the batch will count for in credit.
  [[nodiscard]] std::size_t weight() const { return frame_.size() + extra_weight_; }

  /// Comes before a batch's first row.
  void open(std::uint64_t seed);

  /// Adds rows. `write(out)` puts their values into room for `size.bound` bytes, and returns their end.
  template <class Write>
  void add(Origin origin, Roots roots, RowsSize size, Write write) {
    if (roots.size() > 1) [[unlikely]] {
      continue_run(origin, intern(roots));
    } else {
      continue_run(origin, roots.empty() ? 0 : roots.front());
    }
    rows_ += size.rows;
    values_ += size.rows * size.width;
    frame_.extend_to(write(frame_.room(size.bound)));
  }

  /// Calls `visit(roots, seed, first_row, last_row)` for the rows added since the last call.
  template <class Visit>
  void take_new_runs(Visit visit) {
    end_run();
    for (; taken_runs_ < runs_.size(); ++taken_runs_) {
      const Run& run = runs_[taken_runs_];
      visit(roots_of(run, sets_), seed_, taken_rows_, taken_rows_ + run.rows);
      taken_rows_ += run.rows;
    }
  }

  /// How far the batch has come.
  struct Mark {
    std::uint32_t bytes;
    std::uint32_t rows;
    std::uint32_t values;
  };
  [[nodiscard]] Mark mark() const { return {static_cast<std::uint32_t>(frame_.size()), rows_, values_}; }
  /// Drops what was added since the mark, none of which `take_new_runs` may have seen.
  void truncate(Mark mark);

  /// Returns the frame and leaves the writer empty.
  Buffer seal(const Header& header, std::uint32_t task);

 private:
  void continue_run(Origin origin, std::uint64_t lineage) {
    if (lineage == lineage_ && origin == origin_) return;
    end_run();
    lineage_ = lineage;
    origin_ = origin;
  }
  void end_run() {
    if (rows_ == run_start_) return;
    runs_.push_back({lineage_, rows_ - run_start_, origin_});
    run_start_ = rows_;
    extra_weight_ += sizeof(Run);
  }
  std::uint64_t intern(Roots roots);

  Buffer frame_;
  std::size_t extra_weight_ = 0;  ///< Runs and sets less the heads; it wraps while that is negative.
  std::uint64_t lineage_ = 0;
  Origin origin_;
  std::uint32_t rows_ = 0;
  std::uint32_t values_ = 0;
  std::uint32_t run_start_ = 0;
  std::uint32_t taken_runs_ = 0;
  std::uint32_t taken_rows_ = 0;
  std::uint32_t last_set_ = 0;
  std::uint32_t expected_size_ = 0;
  std::uint64_t seed_ = 0;
  std::vector<Run> runs_;
  std::vector<Root> sets_;
};

}  // namespace gale::wire
