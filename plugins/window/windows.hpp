// The kinds of window, as the bolt drives them.
#pragma once

#include <gale/event_time.hpp>
#include <memory>

#include "results.hpp"

namespace gale::window {

/// What every kind works with. It outlives them.
struct Parts {
  Options options;
  Aggregates aggregates;
  Results results;
  EventTime time;

  explicit Parts(const Context& c)
      : options(c), aggregates(c, options.aggregates), results(options, aggregates), time(c) {}

  // These stay out of each kind's `add`, which has all else inlined.
  [[gnu::noinline]] void divert_late(const Tuple& in, const Output& out) const { time.divert_late(in, out); }
  [[gnu::noinline]] void set_timer(const Tuple& in, Millis at) { time.set_timer(in, at); }
};

class Windows {
 public:
  Windows() = default;
  Windows(const Windows&) = delete;
  Windows& operator=(const Windows&) = delete;
  virtual ~Windows() = default;

  virtual void add(const Tuple& in, Output& out) = 0;
  virtual void fire(const Key& key, Millis time, Output& out) = 0;
  /// After the last timer.
  virtual void finish(Output& /*out*/) {}
};

void declare_time_windows(const Options& options, Shape& shape);
std::unique_ptr<Windows> time_windows(const Context& context, Parts& parts);

void declare_count_windows(const Options& options, Shape& shape);
std::unique_ptr<Windows> count_windows(const Context& context, Parts& parts);

void declare_sessions(const Options& options, Shape& shape);
std::unique_ptr<Windows> sessions(const Context& context, Parts& parts);

}  // namespace gale::window
