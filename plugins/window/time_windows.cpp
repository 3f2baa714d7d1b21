// Tumbling and sliding windows by time. A key has a timer at the end of each of its panes' first
// window, and at that of its next window while it has one.
#include "sliding.hpp"
#include "windows.hpp"

namespace gale::window {
namespace {

class TimeWindows final : public Windows {
 public:
  TimeWindows(const Context& context, Parts& parts)
      : parts_(parts), sliding_(context, parts.options, parts.aggregates) {
    parts.time.hold_back(parts.options.size);
  }

  [[gnu::flatten]] void add(const Tuple& in, Output& out) override {
    const Millis time = parts_.time.of(in);
    if (time < pane_.span.start || time >= pane_.span.end) pane_ = sliding_.pane_at(time);
    // It is in all its windows, or in none.
    if (pane_.first_end <= parts_.time.watermark()) [[unlikely]] {
      parts_.divert_late(in, out);
      return;
    }
    Summary& summary = sliding_.summary_of(in, pane_);
    if (summary.count == 0) parts_.set_timer(in, pane_.first_end);
    parts_.aggregates.add(summary, parts_.aggregates.arguments_of(in), time);
  }

  void fire(const Key& key, Millis end, Output& out) override {
    parts_.results.add({end - parts_.options.size, end}, key, sliding_.end_window(key, end), out);
    if (sliding_.has_more(key)) parts_.time.set_timer(key, end + parts_.options.slide);
  }

 private:
  Parts& parts_;
  Sliding sliding_;
  Sliding::Pane pane_;  ///< The last input's.
};

}  // namespace

void declare_time_windows(const Options& options, Shape& shape) { Sliding::declare(options, shape); }

std::unique_ptr<Windows> time_windows(const Context& context, Parts& parts) {
  return std::make_unique<TimeWindows>(context, parts);
}

}  // namespace gale::window
