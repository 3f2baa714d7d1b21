// Sessions: a key's tuples that follow each other by less than the gap.
//
// Time is cut into stretches as long as the gap, so the tuples of one stretch are always in one session,
// and can be joined only by those of the next. A stretch has a timer for when it can grow no more. It is
// then merged into the next, or is the end of its session.
#include "sliding.hpp"
#include "windows.hpp"

namespace gale::window {
namespace {

struct Stretch {
  Summary summary;
  Millis first = 0;
  Millis last = 0;

  auto fields() { return std::tie(summary, first, last); }
};

class Sessions final : public Windows {
 public:
  Sessions(const Context& context, Parts& parts)
      : parts_(parts), gap_(parts.options.size), stretches_(context, "stretches") {
    hold_back_for(gap_);
    stretches_.for_each([&](const Key& /*key*/, Millis /*start*/, const Stretch& stretch) {
      hold_back_for(stretch.last - stretch.first);
    });
  }

  [[gnu::flatten]] void add(const Tuple& in, Output& out) override {
    const Millis time = parts_.time.of(in);
    if (time < parts_.time.watermark()) {
      parts_.divert_late(in, out);
      return;
    }
    Stretch& stretch = stretches_.at(in, round_down(time, gap_));
    if (stretch.summary.count == 0) {
      stretch.first = stretch.last = time;
      parts_.set_timer(in, time + gap_);
    }
    stretch.first = std::min(stretch.first, time);
    stretch.last = std::max(stretch.last, time);
    parts_.aggregates.add(stretch.summary, parts_.aggregates.arguments_of(in), time);
  }

  void fire(const Key& key, Millis time, Output& out) override {
    const Millis start = round_down(time - gap_, gap_);
    const Stretch& stretch = *stretches_.find(key, start);
    const Millis end = stretch.last + gap_;
    const Stretch* next = stretches_.find(key, start + gap_);
    if (next != nullptr && next->first < end) {
      Stretch merged{stretch.summary, stretch.first, next->last};
      parts_.aggregates.merge(merged.summary, next->summary);
      hold_back_for(merged.last - merged.first);
      stretches_.at(key, start + gap_) = std::move(merged);
    } else if (end > time) {
      hold_back_for(stretch.last - stretch.first);
      parts_.time.set_timer(key, end);
      return;
    } else {
      parts_.results.add({stretch.first, end}, key, stretch.summary, out);
    }
    stretches_.erase(key, start);
  }

 private:
  /// A session that is still open began no earlier than its length and the gap before the watermark.
  void hold_back_for(Millis length) const { parts_.time.hold_back(length + gap_); }

  Parts& parts_;
  Millis gap_;
  Slotted<Stretch> stretches_;  ///< By their start.
};

}  // namespace

void declare_sessions(const Options& options, Shape& shape) {
  shape.slotted_state<Stretch>("stretches").meaning(options.meaning());
}

std::unique_ptr<Windows> sessions(const Context& context, Parts& parts) {
  return std::make_unique<Sessions>(context, parts);
}

}  // namespace gale::window
