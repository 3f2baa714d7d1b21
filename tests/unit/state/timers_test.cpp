#include "unit/state/bench.hpp"

namespace gale::test {
namespace {

class TimerTrial {
 public:
  explicit TimerTrial(std::uint64_t seed) : random_(seed) {
    shape_.key({"a"}).timers();
    bench_.start(shape_);
  }

  void step() {
    bench_.clock += random_.below(4);
    if (random_.one_in(30)) {
      bench_.start(shape_, random_.between(1, 4));
      model_ = saved_;
    } else if (random_.one_in(8)) {
      bench_.checkpoint();
      saved_ = model_;
    } else if (random_.one_in(4)) {
      poll_all();
    } else {
      execute(row_for(random_.below(12)));
    }
  }

 private:
  using Model = std::set<std::pair<Millis, std::int64_t>>;  ///< Times and keys.

  static Data row_for(std::int64_t key) { return Data::list({key, 0}); }

  void set_or_cancel(BenchTask& task, const Data& row) {
    Timers timers(task.context());
    for (std::uint32_t left = random_.below(4); left > 0; --left) {
      const std::pair timer(bench_.clock + random_.between(1, 12), row.items()[0].integer());
      if (random_.one_in(3)) {
        timers.cancel(task.tuple(row.items()), timer.first);
        model_.erase(timer);
      } else {
        timers.set(task.tuple(row.items()), timer.first);
        model_.insert(timer);
      }
    }
  }

  void execute(const Data& row) {
    BenchTask& task = bench_.task_for(row.items());
    task.call([&](const Context&) {
      const Model before = model_;
      set_or_cancel(task, row);
      if (!random_.one_in(4)) return;
      task.stores().undo(0);
      model_ = before;
    });
  }

  void poll(BenchTask& task) {
    auto& table = *task.stores().find<detail::WallTimers>();
    table.note_poll();
    Model before;
    Millis last = 0;
    const auto fire = [&](const Key& key, Millis time) {
      before = model_;
      EXPECT_EQ(model_.erase({time, key[0].integer()}), 1);
      EXPECT_TRUE(std::exchange(last, time) <= time && time <= bench_.clock);
      set_or_cancel(task, row_for(key[0].integer()));
      if (random_.one_in(5)) throw Error("bad luck");
    };
    std::uint32_t row = 0;
    try {
      while (table.fire_next(bench_.clock, fire)) task.at_row(++row);
    } catch (const Error&) {
      task.stores().undo(row);
      model_ = before;
    }
  }

  /// A task is polled only if it has asked for it.
  void poll_all() {
    for (BenchTask& task : bench_.tasks) {
      while (task.alarm <= Time(bench_.clock * 1ms)) {
        task.alarm = never;
        task.call([&](const Context&) { poll(task); });
      }
    }
    EXPECT_TRUE(model_.empty() || model_.begin()->first > bench_.clock);
  }

  Random random_;
  Shape shape_;
  Bench bench_;
  Model model_;
  Model saved_;
};

TEST(KeyedTimers, FireOnceInOrderAndOnTimeThroughUndoCrashesAndRescaling) {
  for_each_seed(30, [](std::uint64_t seed) {
    TimerTrial trial(seed);
    for (int step = 0; step < 400 && !testing::Test::HasFailure(); ++step) trial.step();
  });
}

}  // namespace
}  // namespace gale::test
