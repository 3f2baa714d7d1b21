// How the benchmark's spouts time themselves. Each measures for `seconds` after a `warmup`, and emits its
// figures on the stream `result`.
#pragma once

#include <gale/plugin.hpp>

namespace bench {

/// The measured part of a run, which starts at the first call.
class Period {
 public:
  static void describe(gale::Description& d) {
    d.required<gale::Duration>("warmup", "How long to run before measuring.");
    d.required<gale::Duration>("seconds", "How long to measure.");
  }
  explicit Period(const gale::Context& c)
      : warmup_(c.option<gale::Duration>("warmup")), length_(c.option<gale::Duration>("seconds")) {}

  bool has_begun(gale::Time now) { return now >= start(now) + warmup_; }
  bool is_over(gale::Time now) { return now >= start(now) + warmup_ + length_; }

 private:
  gale::Time start(gale::Time now) { return start_ = std::min(start_, now); }

  gale::Duration warmup_;
  gale::Duration length_;
  gale::Time start_ = gale::Time::max();
};

/// For a spout that emits as fast as its tuples are taken, a tick's worth in each call.
class Meter {
 public:
  static constexpr std::int64_t tick_size = 250;  ///< As in FlinkPeer.java.

  static void describe(gale::Description& d) {
    d.stream("result", {"per_second", "expected"}).position("tick");
    Period::describe(d);
  }
  explicit Meter(const gale::Context& c) : task_(c.task()), period_(c), result_(c.stream("result")) {
    for (const gale::Data& saved : gale::saved_positions(c)) tick_ = saved.integer();
  }

  [[nodiscard]] std::int64_t tick() const { return tick_; }

  /// Ends a tick that counts for `work` in the rate, and adds `expected` to the total at the far end.
  gale::Next end_tick(std::int64_t work, std::int64_t expected, const gale::Output& out) {
    work_ += work;
    expected_ += expected;
    if (tick_++ % 16 != 0) return gale::Next::more;
    const gale::Time now = task_.now();
    if (!period_.has_begun(now) || begun_at_ == gale::Time()) {
      begun_at_ = now;
      work_ = 0;
    } else if (period_.is_over(now)) {
      const std::chrono::duration<double> measured = now - begun_at_;
      out.to(result_).emit(static_cast<double>(work_) / measured.count(), expected_);
      return gale::Next::finished;
    }
    return gale::Next::more;
  }

 private:
  gale::Task task_;
  Period period_;
  gale::Stream result_;
  std::int64_t tick_ = 0;
  std::int64_t work_ = 0;
  std::int64_t expected_ = 0;
  gale::Time begun_at_;
};

}  // namespace bench
