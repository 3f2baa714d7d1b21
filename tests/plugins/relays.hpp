// Bolts, and a grouping, that steer tuples or show where they went.
#pragma once

#include <unistd.h>

#include <gale/plugin.hpp>
#include <thread>

#include "plugins/journal.hpp"

namespace gale::probes {

/// The base of bolts whose output has the fields of their input.
class PassingBolt : public Bolt {
 public:
  static void plan(const Context& c, Shape& shape) {
    if (!c.inputs().empty()) shape.output(c.inputs().front().fields);
  }
};

/// Passes its input on. It is slow, if asked, until the test creates the file `hurry`.
class Relay : public PassingBolt {
 public:
  static void describe(Description& d) {
    d.option<int>("copies", 1, "Emits for each input.");
    d.option<bool>("at_once", false, "Emit them in one call.");
    d.option<bool>("anchored", true, "Anchor them.");
    d.option<Duration>("delay", {}, "The time that an input takes.");
    d.option<std::int64_t>("fast_for", 0, "Inputs before the delay begins.");
    d.option<std::int64_t>("slow_for", INT64_MAX, "Inputs that are delayed.");
  }
  explicit Relay(const Context& c)
      : copies_(c.option<int>("copies")),
        at_once_(c.option<bool>("at_once")),
        anchored_(c.option<bool>("anchored")),
        delay_(c.option<Duration>("delay")),
        fast_for_(c.option<std::int64_t>("fast_for")),
        slow_for_(delay_ > Duration() ? c.option<std::int64_t>("slow_for") : 0) {}

  void execute(const Tuple& in, Output& out) {
    if (--fast_for_ < 0 && slow_for_ > 0) {
      slow_for_ = is_told("hurry") ? 0 : slow_for_ - 1;
      std::this_thread::sleep_for(delay_);
    }
    Output target = anchored_ ? out : out.unanchored();
    std::vector<Value> rows;
    for (int i = 0; i < copies_; ++i) {
      if (at_once_) {
        rows.insert(rows.end(), in.values().begin(), in.values().end());
      } else {
        target.emit_values(in.values());
      }
    }
    if (at_once_) target.emit_rows(rows, in.values().size());
  }

 private:
  int copies_;
  bool at_once_;
  bool anchored_;
  Duration delay_;
  std::int64_t fast_for_;
  std::int64_t slow_for_;
};

/// Passes on at most ten inputs a millisecond until it is told "hurry". Journals "flows" at its first.
class Throttle : public PassingBolt {
 public:
  explicit Throttle(const Context& c) : journal_(c) {}

  void execute(const Tuple& in, Output& out) {
    if (inputs_ == 0) journal_.write("flows", 0);
    if (++inputs_ % 10 == 0 && !is_told("hurry")) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    out.emit_values(in.values());
  }

 private:
  Journal journal_;
  std::int64_t inputs_ = 0;
};

/// Says who got a value, from whom, and by which subscription.
class Tag : public Bolt {
 public:
  static void describe(Description& d) { d.output({"value", "rank", "task", "sender", "input", "process"}); }
  explicit Tag(const Context& c) : rank_(c.task_index()), task_(c.task_id()) {}

  void execute(const Tuple& in, Output& out) const {
    out.emit(in.values().front(), rank_, task_, in.source_task(), in.input(), process_);
  }

 private:
  std::uint32_t rank_;
  std::uint32_t task_;
  pid_t process_ = ::getpid();
};

/// Emits a number on the stream `even` or `odd`.
class Parity : public Bolt {
 public:
  static void describe(Description& d) { d.stream("even", {"value"}).stream("odd", {"value", "half"}); }
  explicit Parity(const Context& c) : even_(c.stream("even")), odd_(c.stream("odd")) {}

  void execute(const Tuple& in, Output& out) const {
    const std::int64_t value = in.values().front().integer();
    value % 2 == 0 ? out.to(even_).emit(value) : out.to(odd_).emit(value, value / 2);
  }

 private:
  Stream even_;
  Stream odd_;
};

/// Emits a number directly to the task of `to` whose rank is the remainder.
class Aim : public PassingBolt {
 public:
  static void describe(Description& d) { d.required<std::string>("to", "A component's id."); }
  explicit Aim(const Context& c) : tasks_(c.tasks_of(c.option<std::string>("to"))) {}

  void execute(const Tuple& in, Output& out) const {
    out.to_task(tasks_[in.values().front().integer() % tasks_.size()]).emit_values(in.values());
  }

 private:
  std::vector<std::uint32_t> tasks_;
};

/// Chooses the ranks that are the set bits of a number.
class Bits : public Grouping {
 public:
  static void choose(const Tuple& tuple, std::vector<std::uint32_t>& chosen) {
    for (std::uint32_t rank = 0; rank < 63; ++rank) {
      if ((tuple.values().front().integer() >> rank & 1) != 0) chosen.push_back(rank);
    }
  }
};

/// Sends a value round a cycle by the stream `again`, and after its last lap on by the default stream.
class Laps : public Bolt {
 public:
  static void describe(Description& d) {
    d.output({"value"}).stream("again", {"value", "lap"});
    d.required<std::int64_t>("laps", "How often a value goes round.");
    d.option<int>("copies", 1, "Emits for each input that goes round.");
    d.option<bool>("anchored", true, "Anchor them.");
  }
  explicit Laps(const Context& c)
      : again_(c.stream("again")),
        laps_(c.option<std::int64_t>("laps")),
        copies_(c.option<int>("copies")),
        anchored_(c.option<bool>("anchored")) {}

  void execute(const Tuple& in, Output& out) const {
    const std::int64_t lap = in.values().size() > 1 ? in.values()[1].integer() : 0;
    Output target = anchored_ ? out : out.unanchored();
    if (lap == laps_) target.emit(in.values().front());
    for (int i = 0; lap < laps_ && i < copies_; ++i) target.to(again_).emit(in.values().front(), lap + 1);
  }

 private:
  Stream again_;
  std::int64_t laps_;
  int copies_;
  bool anchored_;
};

/// Emits, on each tick, its rank, the tick's number from 1 and the nanoseconds since it was created.
class Ticker : public Bolt {
 public:
  static void describe(Description& d) { d.output({"rank", "tick", "age"}); }
  explicit Ticker(const Context& c) : task_(c.task()), rank_(c.task_index()), created_(task_.now()) {}

  static void execute(const Tuple& /*in*/, Output& /*out*/) {}
  void tick(Output& out) { out.emit(rank_, ++ticks_, (task_.now() - created_).count()); }

 private:
  Task task_;
  std::uint32_t rank_;
  Time created_;
  std::int64_t ticks_ = 0;
};

}  // namespace gale::probes
