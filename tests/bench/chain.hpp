// The chain workload: an int64 and 100 bytes, through a bolt that passes them on, to one that counts them.
#pragma once

#include "meter.hpp"

namespace bench {

class Records : public gale::Spout {
 public:
  static void describe(gale::Description& d) {
    d.output({"number", "payload"});
    Meter::describe(d);
  }
  explicit Records(const gale::Context& c) : meter_(c) {}

  [[nodiscard]] gale::Data position() const { return meter_.tick(); }

  gale::Next next(gale::SpoutOutput& out) {
    const std::int64_t first = meter_.tick() * Meter::tick_size;
    for (std::int64_t i = 0; i < Meter::tick_size; ++i) out.emit(first + i, gale::Value::binary(payload_));
    return meter_.end_tick(Meter::tick_size, Meter::tick_size, out);
  }

 private:
  Meter meter_;
  std::string payload_ = std::string(100, 'x');
};

/// Emits an int64 and 100 bytes at a steady rate, and times each from just before its emit to its ack.
class Paced : public gale::Spout {
 public:
  static void describe(gale::Description& d) {
    d.output({"number", "payload"}).stream("result", {"per_second", "p50_us", "p99_us"});
    d.required<std::int64_t>("rate", "Tuples per second.").at_least(1);
    Period::describe(d);
  }
  explicit Paced(const gale::Context& c)
      : task_(c.task()),
        period_(c),
        result_(c.stream("result")),
        gap_(gale::Duration(std::chrono::seconds(1)) / c.option<std::int64_t>("rate")),
        seconds_(c.option<gale::Duration>("seconds")) {}

  gale::Next next(gale::SpoutOutput& out) {
    const gale::Time now = task_.now();
    if (period_.is_over(now)) return acked_ < sent_ ? gale::Next::waiting : report(out);
    if (sent_ == 0) due_ = now;
    if (now < due_) {
      task_.wake_at(due_);
      return gale::Next::waiting;
    }
    due_ += gap_;
    out.with_id(period_.has_begun(now) ? now.time_since_epoch().count() : 0).emit(sent_++, payload_);
    return gale::Next::more;
  }

  void ack(gale::Id sent_at) {
    ++acked_;
    if (sent_at != 0) latencies_.emplace_back(task_.now() - gale::Time(gale::Duration(sent_at)));
  }

 private:
  gale::Next report(gale::SpoutOutput& out) {
    std::ranges::sort(latencies_);
    const std::size_t count = latencies_.size();
    out.to(result_).emit(static_cast<double>(count) / seconds_.count(), latencies_.at(count / 2).count(),
                         latencies_.at(count * 99 / 100).count());
    return gale::Next::finished;
  }

  gale::Task task_;
  Period period_;
  gale::Stream result_;
  gale::Duration gap_;
  std::chrono::duration<double> seconds_;
  std::string payload_ = std::string(100, 'x');
  gale::Time due_;
  std::int64_t sent_ = 0;
  std::int64_t acked_ = 0;
  std::vector<std::chrono::duration<double, std::micro>> latencies_;
};

class Identity : public gale::Bolt {
 public:
  static void describe(gale::Description& d) { d.output({"number", "payload"}); }
  static void execute(const gale::Tuple& in, gale::Output& out) { out.emit_values(in.values()); }
};

/// Counts in managed state.
class Tally : public gale::Bolt {
 public:
  static void describe(gale::Description& d) { d.output({"count"}).task_state<std::int64_t>("count"); }
  explicit Tally(const gale::Context& c) : count_(c, "count") {}

  void execute(const gale::Tuple& /*in*/, gale::Output& /*out*/) { ++count_.change(); }
  void finish(gale::Output& out) { out.emit(count_.get()); }

 private:
  gale::PerTask<std::int64_t> count_;
};

/// Counts in its own memory, as in Storm.
class OwnTally : public gale::Bolt {
 public:
  static void describe(gale::Description& d) { d.output({"count"}); }

  void execute(const gale::Tuple& /*in*/, gale::Output& /*out*/) { ++count_; }
  void finish(gale::Output& out) const { out.emit(count_); }

 private:
  std::int64_t count_ = 0;
};

}  // namespace bench
