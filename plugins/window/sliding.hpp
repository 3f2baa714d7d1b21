// Tumbling and sliding windows along one axis, which is time or a key's count of tuples.
//
// The axis is cut into *panes* wherever a window starts or ends, so there are at most two for each slide,
// and a tuple changes only its pane. When a pane's first window ends, it joins its key's queue, and it
// leaves after its last. The queue is two stacks with running summaries, so a window's result takes
// three merges on average, however many panes it has.
#pragma once

#include <gale/kit/keyed_map.hpp>
#include <gale/state.hpp>

#include "results.hpp"

namespace gale::window {

inline std::int64_t round_down(std::int64_t value, std::int64_t unit) {
  const std::int64_t rest = value % unit;
  return value - rest - (rest < 0 ? unit : 0);
}

class Sliding {
 public:
  struct Pane {
    Span span;
    std::int64_t first_end = 0;  ///< Of the windows that it is in.
  };

  static void declare(const Options& options, Shape& shape);
  Sliding(const Context& context, const Options& options, const Aggregates& aggregates);

  /// Windows start at multiples of the slide.
  [[nodiscard]] Pane pane_at(std::int64_t place) const;
  Summary& summary_of(const HasKey auto& of, const Pane& pane) {
    return panes_.at(of, pane.span.start).summary;
  }

  /// Returns the summary of the window that ends there, valid until the next call, and lets go of what no
  /// later one needs. A key's windows must end in order. None may be left out while `has_more`.
  const Summary& end_window(const Key& key, std::int64_t end);
  [[nodiscard]] bool has_more(const Key& key) const { return queues_.contains(key); }

 private:
  struct Stored {
    Summary summary;
    bool queued = false;
    auto fields() { return std::tie(summary, queued); }
  };

  /// It is made again from the panes after a restart.
  struct Queue {
    std::vector<std::pair<std::int64_t, Summary>>
        leaving;                        ///< The oldest last, each with all the newer here.
    std::vector<std::int64_t> entered;  ///< The oldest first.
    Summary of_entered;
  };

  void enter(const Key& key, std::int64_t start, Queue& queue);
  void leave_before(const Key& key, std::int64_t place, Queue& queue);

  const Aggregates& aggregates_;
  std::int64_t size_;
  std::int64_t slide_;
  Slotted<Stored> panes_;  ///< By their start.
  kit::KeyedMap<Queue> queues_;
  Summary window_;
};

}  // namespace gale::window
