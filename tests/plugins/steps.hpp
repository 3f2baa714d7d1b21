// A spout whose pace is set by checkpoints and by the test, so that no test depends on the machine's.
#pragma once

#include "plugins/journal.hpp"

namespace gale::probes {

/// Emits the numbers below `count`, each with its remainder by 16 as a key. It journals "from" with
/// the number that it starts at, "safe" with each position that commits, and "acked" with one more
/// than the highest number that it has heard an ack for.
class Steps : public Spout {
 public:
  static void describe(Description& d) {
    d.output({"value", "key"}).position("next");
    d.required<std::int64_t>("count", "Tuples.");
    d.option<std::int64_t>("per_epoch", INT64_MAX, "The most tuples from one checkpoint to the next.");
    d.option<std::int64_t>("wait_at", -1, "It is idle before this number until it is told \"go\".");
  }
  explicit Steps(const Context& c)
      : journal_(c),
        count_(c.option<std::int64_t>("count")),
        per_epoch_(c.option<std::int64_t>("per_epoch")),
        wait_at_(c.option<std::int64_t>("wait_at")) {
    for (const Data& saved : saved_positions(c)) next_ = saved.is_null() ? 0 : saved.integer();
    epoch_start_ = acked_until_ = journaled_ = next_;
    journal_.write("from", next_);
  }

  Next next(SpoutOutput& out) {
    if (next_ >= count_) return Next::finished;
    if (next_ - epoch_start_ >= per_epoch_ || (next_ == wait_at_ && !is_told("go"))) return Next::idle;
    out.with_id(next_).emit(next_, next_ % 16);
    ++next_;
    return Next::more;
  }
  void ack(Id id) { acked_until_ = std::max(acked_until_, static_cast<std::int64_t>(id) + 1); }
  void poll(SpoutOutput& /*out*/) {
    if (std::exchange(journaled_, acked_until_) != acked_until_) journal_.write("acked", acked_until_);
  }
  static Data source(Id id) { return Data::map({{"step", static_cast<std::int64_t>(id)}}); }

  Data position() { return epoch_start_ = next_; }
  void committed() { journal_.write("safe", epoch_start_); }

 private:
  Journal journal_;
  std::int64_t count_;
  std::int64_t per_epoch_;
  std::int64_t wait_at_;
  std::int64_t next_ = 0;
  std::int64_t epoch_start_ = 0;
  std::int64_t acked_until_ = 0;
  std::int64_t journaled_ = 0;
};

}  // namespace gale::probes
