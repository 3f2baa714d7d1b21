// Bolts whose first attempt at an input does much, and then fails.
#pragma once

#include <fstream>
#include <map>
#include <set>

#include "plugins/journal.hpp"

namespace gale::probes {

/// Changes each kind of state, and emits the value, its key's sum and list length, and the task's count
/// of inputs. An attempt that is to fail also erases the sum, sets a timer and emits many batches.
class Fumble : public Bolt {
 public:
  static void describe(Description& d) {
    d.input("value").key({"key"}).timers().output({"value", "sum", "length", "inputs"});
    d.state<std::int64_t>("sums");
    d.state<std::vector<std::int64_t>>("lists");
    d.task_state<std::int64_t>("inputs");
    d.required<Data>("on", "The values that it fails at.");
    d.required<int>("times", "How often, for each.");
  }
  explicit Fumble(const Context& c)
      : journal_(c),
        value_(c.field("value")),
        on_(c.option<Data>("on")),
        times_(c.option<int>("times")),
        sums_(c, "sums"),
        lists_(c, "lists"),
        inputs_(c, "inputs"),
        timers_(c) {}

  void execute(const Tuple& in, Output& out) {
    const std::int64_t value = in[value_].integer();
    lists_.append(in, value);
    out.emit(value, sums_[in] += value, lists_.find(in)->size(), ++inputs_.change());
    if (!lists(on_, value) || ++tries_[value] > times_) return;
    journal_.write("tried", value);
    sums_.erase(in);
    timers_.set(in, timers_.now());
    for (int copy = 0; copy < 30'000; ++copy) out.emit(-1, value, copy, INT64_MAX);
    throw std::runtime_error("fumbled");
  }
  static void timer(const Key& key, Millis time, Output& out) { out.emit(-2, key[0], time, 0); }

 private:
  Journal journal_;
  Field value_;
  Data on_;
  int times_;
  Keyed<std::int64_t> sums_;
  Keyed<std::vector<std::int64_t>> lists_;
  PerTask<std::int64_t> inputs_;
  Timers timers_;
  std::map<std::int64_t, int> tries_;
};

/// Emits a value 0, 1 or 2 times, by its hundreds. Its first attempt at each `every`th then fails.
class Stutter : public Bolt {
 public:
  static void describe(Description& d) {
    d.output({"value"});
    d.required<std::int64_t>("every", "How far apart the values are that it fails at.");
    d.required<std::string>("in", "Where it fails.").choices({"execute", "end_batch"});
  }
  explicit Stutter(const Context& c)
      : journal_(c),
        every_(c.option<std::int64_t>("every")),
        fails_late_(c.option<std::string>("in") == "end_batch") {}

  void execute(const Tuple& in, Output& out) {
    const std::int64_t value = in.values().front().integer();
    for (std::int64_t left = value / 100 % 3; left > 0; --left) out.emit(value);
    if ((value + 1) % every_ != 0 || !tried_.insert(value).second) return;
    journal_.write("tried", value);
    is_doomed_ = true;
    if (!fails_late_) end_batch();
  }
  void end_batch() {
    if (std::exchange(is_doomed_, false)) throw std::runtime_error("stuttered");
  }

 private:
  Journal journal_;
  std::int64_t every_;
  bool fails_late_;
  bool is_doomed_ = false;
  std::set<std::int64_t> tried_;
};

/// Holds each input, emits its value and a sum for it, and acks. The first attempt of a run at the
/// value `on` is not acked until the next has come, with one more emit; that is journaled as "late".
class Tardy : public Bolt {
 public:
  static void describe(Description& d) {
    d.input("value").key({"key"}).output({"value", "sum"});
    d.required<std::int64_t>("on", "The value.");
    d.required<bool>("sums", "Keep each key's sum as state. Otherwise the sum is 0.");
  }
  static void plan(const Context& c, Shape& shape) {
    if (c.option<bool>("sums")) shape.state<std::int64_t>("sums");
  }
  explicit Tardy(const Context& c)
      : journal_(c), value_(c.field("value")), on_(c.option<std::int64_t>("on")) {
    if (c.option<bool>("sums")) sums_.emplace(c, "sums");
  }

  void execute(const Tuple& in, Output& out) {
    const std::int64_t value = in[value_].integer();
    Held held = in.hold();
    out.emit(value, sums_ ? (*sums_)[in] += value : 0);
    if (value == on_ && !is_told("was-tardy")) {
      std::ofstream("was-tardy").flush();
      overdue_.push_back(std::move(held));
      return;
    }
    held.ack();
    if (value != on_ || overdue_.empty()) return;
    out.unanchored().anchored(overdue_).emit(-1, -1);
    overdue_.front().ack();
    journal_.write("late", value);
  }

 private:
  Journal journal_;
  Field value_;
  std::int64_t on_;
  std::optional<Keyed<std::int64_t>> sums_;
  std::vector<Held> overdue_;
};

}  // namespace gale::probes
