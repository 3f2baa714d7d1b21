// Each process killed while one stands at each step of a checkpoint and of a recovery.
#include <set>

#include "plugins/tallying.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

/// "worker" is the one that has halted, or else the first.
const auto each_victim = testing::Values("worker", "acker 0", "acker 1", "gale");
using Strike = std::tuple<std::string, std::string>;

std::string name_of_strike(const testing::TestParamInfo<Strike>& strike) {
  std::string name = std::get<0>(strike.param) + "_kills_" + std::get<1>(strike.param);
  std::ranges::replace_if(name, [](char letter) { return letter == '-' || letter == ' '; }, '_');
  return name;
}

class Striking : public Tallying, public testing::WithParamInterface<Strike> {
 protected:
  void start_run() { start(pipeline, {"workers=2"}); }

  void strike() {
    const pid_t halted = await_point(point);
    if (victim == "gale") {
      kill_gale();
      start_run();
    } else if (victim == "worker") {
      kill_process(halted == process_of("worker 1") ? halted : process_of("worker 0"));
    } else {
      kill_process(process_of(victim));
    }
  }

  const std::string point = std::get<0>(GetParam());
  const std::string victim = std::get<1>(GetParam());
  Pipeline pipeline;
};

class Scenario2 : public Striking {
 protected:
  Scenario2() {
    pipeline = {
        .bolt = "plugin: tally, parallelism: 2, numTasks: 3, options: {rejects: [50, 150, 250, 350, 599]}",
        .steps = "count: 600, per_epoch: 100",
        .sink = "parallelism: 2, options: {path: out, format: lines}"};
  }

  void strike_and_expect_a_clean_result() {
    strike();
    finish(3);
    const Numbers rejected{50, 150, 250, 350, 599};
    EXPECT_EQ(output(), tallied(600, rejected));
    EXPECT_EQ(buried(), rejected);
    expect_no_false_ack();
  }
};

class Scenario2InACheckpoint : public Scenario2 {};

TEST_P(Scenario2InACheckpoint, TheResultIsThatOfACleanRun) {
  // These are passed by several tasks in each epoch.
  const bool is_frequent = point == "snapshot" || point == "write";
  arm(point, point.ends_with("-last") ? 0 : is_frequent ? 12 : 2);
  start_run();
  strike_and_expect_a_clean_result();
}

INSTANTIATE_TEST_SUITE_P(
    At, Scenario2InACheckpoint,
    testing::Combine(testing::Values("begin", "snapshot", "resume", "write", "manifest", "prepared",
                                     "committed", "sweep", "publish", "publish-begun", "publish-written",
                                     "publish-synced", "published", "source-commit", "source-committed",
                                     "prepared-last", "committed-last"),
                     each_victim),
    name_of_strike);

class Scenario2InARecovery : public Scenario2 {};

TEST_P(Scenario2InARecovery, TheResultIsThatOfACleanRun) {
  arm("committed", 2);
  start_run();
  const pid_t coordinator = await_point("committed");
  arm(point);
  kill_process(coordinator);
  strike_and_expect_a_clean_result();
}

INSTANTIATE_TEST_SUITE_P(At, Scenario2InARecovery,
                         testing::Combine(testing::Values("recover", "restore", "publish-begun"),
                                          each_victim),
                         name_of_strike);

/// Checks that no window is there twice, and that each key's windows have all its values.
void expect_each_window_once(const Rows& windows, std::int64_t count) {
  Numbers missing(16);
  for (const std::int64_t value : numbers_below(count)) missing[value % 16] += value;
  std::set<std::pair<std::int64_t, std::int64_t>> fired;
  for (const Numbers& window : windows) {
    EXPECT_TRUE(fired.emplace(window.at(0), window.at(1)).second) << window[0] << " fired twice";
    missing.at(window[0]) -= window.at(2);
  }
  EXPECT_EQ(missing, Numbers(16));
}

/// All the windows are open until the input ends, so the only output is that of the last epoch.
class Scenario10WhileFinishing : public Striking {
 protected:
  Scenario10WhileFinishing() {
    pipeline = {.bolt = "plugin: windows, parallelism: 2, numTasks: 3",
                .steps = "count: 300, per_epoch: 100"};
  }
};

TEST_P(Scenario10WhileFinishing, EachWindowFiresOnce) {
  arm(point);
  start_run();
  if (victim == "SIGINT") {
    const pid_t halted = await_point(point);
    gale->signal(SIGINT);
    await([&] { return occurrences(gale->err(), "stopping") > 0; });
    thaw(halted);
  } else {
    strike();
  }
  finish();
  EXPECT_THAT(result.err, HasSubstr("trial finished in"));
  EXPECT_EQ(output().size(), 16);
  expect_each_window_once(output(), 300);
}

INSTANTIATE_TEST_SUITE_P(At, Scenario10WhileFinishing,
                         testing::Combine(testing::Values("snapshot-last", "prepared-last", "committed-last",
                                                          "publish-begun", "published"),
                                          testing::Values("worker", "acker 0", "gale", "SIGINT")),
                         name_of_strike);

using Scenario10 = Tallying;

TEST_F(Scenario10, AStopFiresNoWindowEarlyAndTheNextRunFiresThemAll) {
  stop_halfway({.bolt = "plugin: windows, parallelism: 2"});
  EXPECT_EQ(box.read("out"), "");
  run({.bolt = "plugin: windows, parallelism: 3"});
  EXPECT_EQ(output().size(), 16);
  expect_each_window_once(output(), 1000);
}

TEST_F(Scenario10, ASecondSignalWhileFinishingLeavesTheRestToTheNextRun) {
  const Pipeline windows{.bolt = "plugin: windows, parallelism: 2", .steps = "count: 300"};
  arm("committed-last");
  start(windows);
  await_point("committed-last");
  stop_at_once();
  EXPECT_THAT(result.err, HasSubstr("the next run resumes it"));
  run(windows);
  EXPECT_THAT(result.err, HasSubstr("at the end of the input, to publish it"));
  expect_each_window_once(output(), 300);
}

TEST_F(Scenario10, WindowsThatEndAmidKillsFireOnce) {
  const Pipeline windows{.bolt = "plugin: windows, parallelism: 2, options: {size: 15}",
                         .steps = "count: 2000, per_epoch: 100"};
  for (const char* point : {"prepared", "committed", "publish-written", "snapshot"}) {
    arm(point, 2);
    start(windows, {"workers=2"});
    await_point(point);
    kill_gale();
  }
  run(windows);
  EXPECT_GT(output().size(), 16);
  expect_each_window_once(output(), 2000);
}

TEST_F(Scenario10, ARestoredTimerFiresWithNoNewInput) {
  const Pipeline windows{.bolt = "plugin: windows, options: {size: 1000}"};
  start(windows);
  await_safe(500);
  kill_gale();
  start(windows);
  await([&] {
    std::int64_t sum = 0;
    for (const Numbers& window : output()) sum += window.size() == 3 ? window[2] : 0;
    return sum >= 499 * 500 / 2;
  });
  stop();
  expect_each_window_once(output(), 500);
}

class Scenario12Rescaling : public Tallying, public testing::WithParamInterface<std::string> {};

TEST_P(Scenario12Rescaling, From4To7To1WithAPublishPendingKeepsTheResult) {
  const auto scaled = [](int tasks) {
    const std::string parallelism = "parallelism: " + std::to_string(tasks);
    return Pipeline{.bolt = "plugin: tally, " + parallelism,
                    .steps = "count: 2500, per_epoch: 100",
                    .sink = parallelism + ", options: {path: out, format: lines}"};
  };
  for (const int tasks : {4, 7}) {
    arm(GetParam(), GetParam() == "committed" ? 2 : 9);
    start(scaled(tasks), {"workers=" + std::to_string(tasks)});
    await_point(GetParam());
    kill_gale();
  }
  EXPECT_THAT(result.err, HasSubstr("resuming from checkpoint"));
  run(scaled(1));
  EXPECT_EQ(output(), tallied(2500));
  expect_no_false_ack();
}

INSTANTIATE_TEST_SUITE_P(At, Scenario12Rescaling,
                         testing::Values("committed", "publish-begun", "publish-written"));

}  // namespace
}  // namespace gale::test
