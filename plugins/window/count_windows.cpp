// Windows of a number of tuples. One ends after each `slide` tuples of a key, and has up to `size` of
// them. By event time, tuples first wait for the watermark, which puts them in order.
#include "sliding.hpp"
#include "windows.hpp"

namespace gale::window {
namespace {

class CountWindows final : public Windows {
 public:
  CountWindows(const Context& context, Parts& parts)
      : parts_(parts),
        sliding_(context, parts.options, parts.aggregates),
        seen_(context, "seen"),
        waiting_(context, "waiting"),
        shift_(parts.options.size % parts.options.slide) {}

  [[gnu::flatten]] void add(const Tuple& in, Output& out) override {
    const Values arguments = parts_.aggregates.arguments_of(in);
    if (parts_.options.time.empty()) {
      count(in, arguments, out);
      return;
    }
    const Millis time = parts_.time.of(in);
    if (time < parts_.time.watermark()) {
      parts_.divert_late(in, out);
      return;
    }
    waiting_.append(in, time, Key(arguments));
    parts_.set_timer(in, time + 1);
  }

  void fire(const Key& key, Millis after, Output& out) override {
    for (const Key& row : *waiting_.find(key, after - 1)) {
      arguments_.clear();
      row.append_to(arguments_);
      count(key, arguments_, out);
    }
    waiting_.erase(key, after - 1);
  }

  /// Tuples that are in no window yet get one that is cut short.
  void finish(Output& out) override {
    const std::int64_t slide = parts_.options.slide;
    seen_.for_each([&](const Key& key, std::int64_t seen) {
      if (seen % slide == 0) return;
      const std::int64_t end = round_down(seen, slide) + slide;
      end_window(key, end, seen, out);
      seen_[key] = end;
    });
  }

 private:
  template <HasKey Of>
  void count(const Of& of, Values arguments, Output& out) {
    const std::int64_t place = seen_[of]++;
    if (place + shift_ < pane_.span.start || place + shift_ >= pane_.span.end)
      pane_ = sliding_.pane_at(place + shift_);
    parts_.aggregates.add(sliding_.summary_of(of, pane_), arguments, place);
    if (place + shift_ + 1 != pane_.first_end) return;
    if constexpr (std::same_as<Of, Key>)
      end_window(of, place + 1, place + 1, out);
    else
      end_window(seen_.key_of(of), place + 1, place + 1, out);
  }

  [[gnu::noinline]] void end_window(const Key& key, std::int64_t end, std::int64_t seen, Output& out) {
    // The queue is no managed state, so this cannot be undone and tried again.
    try {
      const Span span{std::max<std::int64_t>(0, end - parts_.options.size), seen};
      parts_.results.add(span, key, sliding_.end_window(key, end + shift_), out);
    } catch (const std::exception& error) {
      throw Fatal(std::string("a window cannot be emitted: ") + error.what());
    }
  }

  Parts& parts_;
  Sliding sliding_;
  Keyed<std::int64_t> seen_;
  Slotted<std::vector<Key>> waiting_;  ///< Aggregates' arguments, by time.
  std::int64_t shift_;                 ///< Along the axis, so that windows end at multiples of the slide.
  Sliding::Pane pane_;
  std::vector<Value> arguments_;
};

}  // namespace

void declare_count_windows(const Options& options, Shape& shape) {
  Sliding::declare(options, shape);
  shape.state<std::int64_t>("seen").meaning(options.meaning());
  shape.slotted_state<std::vector<Key>>("waiting").meaning(options.meaning());
}

std::unique_ptr<Windows> count_windows(const Context& context, Parts& parts) {
  return std::make_unique<CountWindows>(context, parts);
}

}  // namespace gale::window
