// Builds batch frames in place, one after the other.
#pragma once

#include <cstdint>
#include <gale/detail/deep_copy.hpp>
#include <vector>

#include "wire/batch.hpp"
#include "wire/pack.hpp"

namespace gale::wire {

struct RowsSize {
  std::uint32_t rows = 0;
  std::uint32_t width = 0;
  std::size_t bound = 0;  ///< See `packed_bound`.
};

/// For each value, past gale_tray::bytes_end.
inline constexpr std::size_t tray_slack = 16;

class BatchWriter {
 public:
  [[nodiscard]] bool empty() const { return rows_ == 0; }
  /// What the batch will count for in credit.
  [[nodiscard]] std::size_t weight() const { return frame_.size() + extra_weight_; }

  /// Comes before a batch's first row.
  void open(std::uint64_t seed, bool plain);

  /// Adds rows. `each_run(note)` calls `note(descent, rows)` for them in order, and `each_tuple(put)` calls
  /// `put` with their values, a tuple or several at a time.
  template <class EachRun, class EachTuple>
  void add(Origin origin, RowsSize size, EachRun each_run, EachTuple each_tuple) {
    count_rows(origin, size, each_run);
    if (plain_) {
      each_tuple([this](Values values) { copy(values); });
      return;
    }
    char* out = frame_.room(size.bound);
    each_tuple([&out](Values values) { out = pack(out, values); });
    frame_.extend_to(out);
  }

  /// Points the tray at room for so many values and bytes in a plain batch that is open. The rows that
  /// are put there are then added by `add_in_place`, in order, and by nothing else in between.
  void lend(gale_tray& tray, std::size_t values, std::size_t bytes);
  template <class EachRun>
  void add_in_place(Origin origin, RowsSize size, EachRun each_run, const gale_tray& tray) {
    count_rows(origin, size, each_run);
    frame_.extend_to(frame_.room(0) + (std::size_t{size.rows} * size.width * sizeof(Value)));
    extend_annex_to(tray.bytes);
  }

  /// Calls `visit(descent, seed, first_row, last_row)` for the rows added since the last call.
  template <class Visit>
  void take_new_runs(Visit visit) {
    end_run();
    for (; taken_runs_ < runs_.size(); ++taken_runs_) {
      const Run& run = runs_[taken_runs_];
      visit(descent_of(run, sets_), seed_, taken_rows_, taken_rows_ + run.rows);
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
  template <class EachRun>
  void count_rows(Origin origin, RowsSize size, EachRun each_run) {
    each_run([&](const Descent& descent, std::uint32_t rows) {
      continue_run(origin, descent.several.empty() ? descent.root : intern(descent.several), descent.ascends,
                   rows);
      rows_ += rows;
    });
    values_ += size.rows * size.width;
  }
  void continue_run(Origin origin, std::uint64_t lineage, bool ascends, std::uint32_t rows) {
    const std::uint32_t before = rows_ - run_start_;
    ascends &= rows > 1;
    if (origin == origin_ && before > 0) {
      if (lineage == lineage_ && !ascends && !ascends_) return;
      if ((ascends || rows == 1) && (ascends_ || before == 1) && ascends_to(lineage_, before, lineage)) {
        ascends_ = true;
        return;
      }
    }
    end_run();
    lineage_ = lineage;
    origin_ = origin;
    ascends_ = ascends;
  }
  void end_run() {
    if (rows_ == run_start_) return;
    runs_.push_back({lineage_, (rows_ - run_start_) & most_run_rows, ascends_ ? 1U : 0U, origin_});
    run_start_ = rows_;
    extra_weight_ += sizeof(Run);
  }
  std::uint64_t intern(Roots roots);
  void copy(Values values);
  char* annex_room(std::size_t bytes);
  void extend_annex_to(const char* end);

  Buffer frame_;
  std::size_t extra_weight_ = 0;  ///< Runs, sets and annex less the heads; it wraps while that is negative.
  bool plain_ = false;
  std::uint64_t lineage_ = 0;
  Origin origin_;
  bool ascends_ = false;
  std::uint32_t rows_ = 0;
  std::uint32_t values_ = 0;
  std::uint32_t run_start_ = 0;
  std::uint32_t taken_runs_ = 0;
  std::uint32_t taken_rows_ = 0;
  std::uint32_t last_set_ = 0;
  std::size_t expected_size_ = 0;
  std::size_t expected_annex_ = 0;
  std::uint64_t seed_ = 0;
  std::vector<Run> runs_;
  std::vector<Root> sets_;
  Buffer annex_;  ///< It never grows: a new one takes over, and keeps the old one as its own annex.
  std::size_t annex_bytes_ = 0;
};

}  // namespace gale::wire
