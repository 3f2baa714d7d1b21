// Bolts with managed state, for the `steps` spout's tuples.
#pragma once

#include <map>

#include "plugins/journal.hpp"

namespace gale::probes {

/// Emits each value with its key's sum so far. What it declares of its state follows its options.
template <class Sum>
class Tally : public Bolt {
 public:
  static void describe(Description& d) {
    d.input("value").output({"value", "sum"});
    d.option<Names>("key", {"key"}, "The fields to sum by.");
    d.option<int>("version", 1, "Of the state.");
    d.option<std::string>("migration", "none", "From older versions.").choices({"none", "negate", "refuse"});
    d.optional<Duration>("time_to_live", "Of a sum.");
    d.optional<Data>("rejects", "Values that it adds and then rejects, until it is told \"mended\".");
  }
  static void plan(const Context& c, Shape& shape) {
    auto& sums = shape.key(c.option<Names>("key")).template state<Sum>("sums");
    sums.version(c.option<int>("version"));
    if (c.has("time_to_live")) sums.time_to_live(c.option<Duration>("time_to_live"));
    const auto migration = c.option<std::string>("migration");
    if (migration == "none") return;
    sums.migrate([migration](std::uint32_t /*from*/, Value old) {
      if (migration == "refuse") throw std::runtime_error("too old");
      return static_cast<Sum>(-old.integer());
    });
  }
  explicit Tally(const Context& c)
      : value_(c.field("value")), rejects_(c.option<Data>("rejects")), sums_(c, "sums") {}

  void execute(const Tuple& in, Output& out) {
    const Sum sum = sums_[in] += static_cast<Sum>(in[value_].integer());
    out.emit(in[value_], static_cast<std::int64_t>(sum));
    if (lists(rejects_, in[value_]) && !is_told("mended")) throw Reject("not this one");
  }

 private:
  Field value_;
  Data rejects_;
  Keyed<Sum> sums_;
};

/// Emits the sum of all that its task got, at the end of the input.
class TaskTally : public Bolt {
 public:
  static void describe(Description& d) {
    d.output({"sum"});
    d.option<bool>("merges", false, "Let the number of tasks change.");
  }
  static void plan(const Context& c, Shape& shape) {
    auto& sum = shape.task_state<std::int64_t>("sums");
    if (c.option<bool>("merges")) sum.merge([](std::int64_t& into, std::int64_t other) { into += other; });
  }
  explicit TaskTally(const Context& c) : sum_(c, "sums") {}

  void execute(const Tuple& in, Output& /*out*/) { sum_.change() += in.values().front().integer(); }
  void finish(Output& out) const { out.emit(sum_.get()); }

 private:
  PerTask<std::int64_t> sum_;
};

/// Sums each key's values in windows of the wall clock. Emits the key, the window's end and its sum.
class Windows : public Bolt {
 public:
  static void describe(Description& d) {
    d.input("value").key({"key"}).timers().output({"key", "end", "sum"});
    d.state<Open>("windows");
    d.option<std::int64_t>("size", 10'000'000'000'000,
                           "In milliseconds. By default, no window ends in time.");
  }
  explicit Windows(const Context& c)
      : value_(c.field("value")), size_(c.option<std::int64_t>("size")), open_(c, "windows"), timers_(c) {}

  void execute(const Tuple& in, Output& /*out*/) {
    const Millis end = ((timers_.now() / size_) + 1) * size_;
    open_[in][end] += in[value_].integer();
    timers_.set(in, end);
  }
  /// The sum stays, so that a timer which fires again shows.
  void timer(const Key& key, Millis end, Output& out) { out.emit(key[0], end, open_[key][end]); }

 private:
  using Open = std::map<Millis, std::int64_t>;

  Field value_;
  Millis size_;
  Keyed<Open> open_;
  Timers timers_;
};

/// Keeps 64 KiB for each value, and emits at the end how many values it has and their sum.
class Hoard : public Bolt {
 public:
  static void describe(Description& d) {
    d.key({"value"}).output({"values", "sum"}).state<std::string>("heap");
  }
  explicit Hoard(const Context& c) : heap_(c, "heap") {}

  void execute(const Tuple& in, Output& /*out*/) { heap_[in].append(size, 'x'); }
  void finish(Output& out) const {
    std::int64_t values = 0;
    std::int64_t sum = 0;
    heap_.for_each([&](const Key& key, const std::string& bytes) {
      values += std::ssize(bytes) / size;
      sum += key[0].integer();
    });
    out.emit(values, sum);
  }

 private:
  static constexpr std::int64_t size = 64 << 10;

  Keyed<std::string> heap_;
};

}  // namespace gale::probes
