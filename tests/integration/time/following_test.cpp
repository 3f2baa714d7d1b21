// Time on an input that never ends.
#include "timed.hpp"

namespace gale::test {
namespace {

class Following : public Timed {
 protected:
  Following() { follows = true; }

  void follow(const std::string& topology, Words config = {}) {
    config.insert(config.end(), {"checkpoint.interval.ms=10", "--plugins=" GALE_PACE});
    start(topology + "  - {id: pace, plugin: pace, from: in, options: {rate: ${rate:-1000000}}}\n" +
              sink("paced", "pace"),
          config);
  }
  /// Waits until that many records of *.in are in a checkpoint.
  void await_read(std::int64_t count) {
    await([&] { return total("paced", 0) >= count; });
  }
  void await_results(std::size_t count, const std::string& file = "out") {
    await([&] { return lines(file).size() >= count; });
  }
  [[nodiscard]] std::int64_t total(const std::string& file, std::size_t column) const {
    std::int64_t sum = 0;
    for (const std::string& line : lines(file)) sum += rows_of(line).front().at(column);
    return sum;
  }
  /// Counts the results of "it" in the file "sums", where the late ones go too.
  [[nodiscard]] std::string again(const std::string& time) const {
    return "  - {id: again, plugin: window, from: it, options: {size: 50ms, lateness: 0ms, idle: 20ms, "
           "time: " +
           time + "}}\n" + sink("sums", "[again, again.late]");
  }
  static std::int64_t wall_time() { return std::chrono::system_clock::now().time_since_epoch() / 1ms; }

  const std::string seconds = "size: 1s, time: t, key: [k], lateness: 100ms";
};

TEST_F(Following, AWindowFiresOnceTheLatenessHasPassedAndNoSooner) {
  add("a.in", {10, 1099});
  follow(with_window(seconds));
  await_read(2);
  add("a.in", {999, 1100});
  await_results(1);
  add("a.in", {2100}, "b");
  await_results(2);
  stop();
  EXPECT_THAT(lines(), ElementsAre("0 1000 a 2", "1000 2000 a 2"));
}

TEST_F(Following, ALateTupleGoesToItsStreamUnlessItsWindowIsStillOpen) {
  add("a.in", {10, 1900});
  follow(with_window(seconds) + sink("late", "it.late"));
  await_results(1);
  add("a.in", {999, 1000, 5000});
  await_results(2);
  stop();
  EXPECT_THAT(lines(), ElementsAre("0 1000 a 1", "1000 2000 a 2"));
  EXPECT_THAT(lines("late"), ElementsAre("999 a 1"));
  EXPECT_THAT(letters(), IsEmpty());
}

TEST_F(Following, ALateTupleThatNothingSubscribesToIsADeadLetterWithItsPlace) {
  add("a.in", {10, 1900});
  follow(with_window(seconds));
  await_results(1);
  add("a.in", {999});
  await_read(3);
  stop();
  const std::vector<Data> buried = letters();
  ASSERT_EQ(buried.size(), 1);
  EXPECT_THAT(std::string(buried[0]["reason"].text()), HasSubstr("late: its time 999 is 801 ms behind"));
  EXPECT_EQ(buried[0]["source"]["line"].integer(), 3);
  EXPECT_THAT(lines(), ElementsAre("0 1000 a 1"));
}

TEST_F(Following, SessionsAndCountsTakeATupleAtTheWatermarkAndNoneBehindIt) {
  add("a.in", {10, 20, 1000});
  const std::string by_time = ", time: t, key: [k], lateness: 100ms";
  follow(with_window("gap: 200ms" + by_time) + "  - {id: twos, plugin: window, from: in, options: {size: 2" +
         by_time + ", aggregate: {from: first(t), to: last(t)}}}\n" + sink("pairs", "twos") +
         sink("late", "[it.late, twos.late]"));
  await_results(1);
  add("a.in", {899, 900, 5000});
  await_results(2);
  stop();
  EXPECT_THAT(lines(), ElementsAre("10 220 a 2", "900 1200 a 2"));
  EXPECT_THAT(lines("pairs"), ElementsAre("0 2 a 10 20", "2 4 a 900 1000"));
  EXPECT_THAT(lines("late"), ElementsAre("899 a 1", "899 a 1"));
}

TEST_F(Following, AJoinReportsATupleOnceNoPartnerCanCome) {
  add("a.in", {999}, "b");
  add("a.in", {1000, 1500});
  add("a.other", {1050}, "c");
  follow(with_join(std::string(sides) + "time: t, within: 50ms, lateness: 0ms") +
         sink("alone", "it.unmatched_left") + sink("late", "it.late"));
  await_results(1, "alone");
  add("a.other", {1049, 1050});
  await_results(1);
  stop();
  EXPECT_THAT(lines(), ElementsAre("a 1000 1 1050 1"));
  EXPECT_THAT(lines("alone"), ElementsAre("999 b 1"));
  EXPECT_THAT(lines("late"), ElementsAre("1049 a 1"));
}

TEST_F(Following, AJoinRemembersAPartnerThatWentBeforeAResume) {
  add("a.in", {1000});
  add("a.in", {1000, 1060}, "b");
  add("a.other", {1040});
  add("a.other", {1060}, "c");
  const std::string topology = with_join(std::string(sides) + "time: t, within: 50ms, lateness: 0ms") +
                               sink("left", "it.unmatched_left") + sink("right", "it.unmatched_right");
  follow(topology);
  await_results(1, "left");
  stop();
  add("a.in", {2000}, "d");
  add("a.other", {2000}, "d");
  follow(topology);
  await_results(1, "right");
  stop();
  EXPECT_THAT(lines("right"), ElementsAre("1060 c 1"));
}

TEST_F(Following, AJoinLetsGoOfAKeysManyTuplesWithoutLosingAPair) {
  Numbers left;
  Numbers right;
  for (std::int64_t time = 0; time < 20'000; time += 10) {
    left.push_back(time);
    if (time % 20 == 10) right.push_back(time + 4);
  }
  add("a.in", left);
  add("a.other", right);
  for (const char* file : {"a.in", "a.other"}) add(file, {30'000}, "last");
  follow(with_join(std::string(sides) + "time: t, within: 4ms") +
         sink("alone", "[it.unmatched_left, it.unmatched_right]"));
  await_results(1000, "alone");
  stop();
  EXPECT_EQ(lines().size(), 1001);
  EXPECT_EQ(lines("alone").size(), 1000);
  for (const std::string& line : lines("alone")) EXPECT_EQ(std::stoll(line) % 20, 0) << line;
}

TEST_F(Following, ASilentFileHoldsTimeBackUntilItIsIdle) {
  add("busy.in", {10, 5000});
  add("quiet.in", {20});
  follow(with_window(seconds));
  await_read(3);
  add("quiet.in", {30});
  await_read(4);
  stop();
  EXPECT_THAT(lines(), IsEmpty());

  follow(with_window(seconds + ", idle: 30ms"));
  await_results(1);
  stop();
  EXPECT_THAT(lines(), ElementsAre("0 1000 a 3"));
}

TEST_F(Following, AnEmptyInputOfAJoinGoesIdle) {
  add("a.in", {10, 9000});
  add("a.other", {});
  follow(with_join(std::string(sides) + "time: t, within: 1s, idle: 30ms") +
         sink("alone", "it.unmatched_left"));
  await_results(1, "alone");
  stop();
  EXPECT_THAT(lines("alone"), ElementsAre("10 a 1"));
}

TEST_F(Following, AFileThatLagsIsNotIdleThoughNothingOfItArrives) {
  add("a.other", {10, 9000});
  add("a.in", {20});
  add("a.in", Numbers(1000, 20), "dropped");
  add("a.in", {30});
  follow("spouts:\n" + spout("in") + spout("other") + "bolts:\n" + sink("out", "it") +
             "  - {id: kept, plugin: map, from: in, options: {where: k == 'a'}}\n"
             "  - {id: it, plugin: window, from: [kept, other], options: {idle: 1ms, " +
             seconds + "}}\n",
         {"--set=rate=1500"});
  await_results(1);
  stop();
  EXPECT_THAT(lines(), ElementsAre("0 1000 a 3"));
  EXPECT_GT(lines("paced").size(), 2);
}

TEST_F(Following, TuplesThatAFilterDropsMoveTimeUnlessItFiltersOnTime) {
  add("a.in", {10});
  add("a.in", {5000}, "dropped");
  const auto filtered = [&](const std::string& where) {
    return "spouts:\n" + spout("in") + "bolts:\n" + sink("out", "it") +
           "  - {id: kept, plugin: map, from: in, parallelism: 2, options: {where: " + where + "}}\n" +
           "  - {id: it, plugin: window, from: kept, options: {" + seconds + "}}\n";
  };
  follow(filtered("t < 4000"));
  await_read(2);
  stop();
  EXPECT_THAT(lines(), IsEmpty());
  follow(filtered("k == 'a'"), {"--fresh"});
  await_results(1);
  stop();
  EXPECT_THAT(lines(), ElementsAre("0 1000 a 1"));
}

TEST_F(Following, EachTimeFieldOfAJoinHasItsOwnLatest) {
  add("a.in", {1000});
  follow(
      "spouts:\n" + spout("in") + "bolts:\n" + sink("out", "it") +
      "  - {id: due, plugin: map, from: in, options: {set: {due: t + 50000}, keep: [k, due]}}\n"
      "  - {id: it, plugin: join, from: [in, due], options: {left: in, right: due, key: k, time: [t, due], "
      "within: 1m, lateness: 0ms}}\n");
  await_results(1);
  add("a.in", {2000}, "b");
  await_results(2);
  stop();
  EXPECT_THAT(lines(), ElementsAre("a 1000 1 51000", "b 2000 1 52000"));
}

TEST_F(Following, ALongSessionIsNotLateForTheNextWindow) {
  add("a.in", {0, 99, 110});
  follow(with_window("gap: 100ms, time: t, key: [k], lateness: 0ms") + again("window_start"));
  await_read(3);
  add("a.in", {150}, "b");
  add("a.in", {199});
  add("a.in", {298}, "b");
  await_results(1);
  add("a.in", {9000, 9500});
  await_results(3, "sums");
  stop();
  EXPECT_THAT(lines("sums"), ElementsAre("0 50 1", "150 200 1", "250 300 1"));
}

TEST_F(Following, WhatAnIdleJoinHoldsIsNotLateForTheNextWindow) {
  add("a.in", {0});
  add("a.in", {600}, "b");
  add("a.other", {600}, "b");
  follow(with_join(std::string(sides) + "time: t, within: 1s, lateness: 0ms, idle: 20ms") + again("left_t") +
         "  - {id: wait, plugin: window, from: it, options: {gap: 300ms}}\n" + sink("clock", "wait"));
  await_results(1, "clock");
  add("a.other", {700});
  await_results(2);
  add("a.in", {9000});
  add("a.other", {9000});
  await_results(2, "sums");
  stop();
  EXPECT_THAT(lines("sums"), ElementsAre("0 50 1", "600 650 1"));
}

TEST_F(Following, AStopFiresNothingEarlyAndTheNextRunGoesOn) {
  const std::string topology = with_window(seconds + ", top: {n: 1}") + sink("more", "[visits, threes]") +
                               "  - {id: visits, plugin: window, from: in, options: {gap: 1s, time: t}}\n"
                               "  - {id: threes, plugin: window, from: in, options: {size: 3}}\n";
  add("a.in", {10, 20});
  follow(topology);
  await_read(2);
  stop();
  EXPECT_THAT(lines(), IsEmpty());
  EXPECT_THAT(lines("more"), IsEmpty());

  add("a.in", {30, 9000});
  follow(topology);
  await_results(1);
  stop();
  EXPECT_THAT(lines(), ElementsAre("0 1000 a 3 1"));
  EXPECT_THAT(lines("more"), UnorderedElementsAre("10 1030 3", "0 3 3"));
}

TEST_F(Following, TheWatermarkOutlivesAKill) {
  const std::string topology = with_window(seconds) + sink("late", "it.late");
  add("a.in", {10, 5000});
  follow(topology);
  await_results(1);
  kill_gale();
  add("a.in", {20});
  follow(topology);
  await_results(1, "late");
  stop();
  EXPECT_THAT(lines(), ElementsAre("0 1000 a 1"));
}

TEST_F(Following, AWindowFarLongerThanTheMessageTimeoutFailsNothing) {
  add("a.in", {10, 20});
  follow(with_window("size: 24h, time: t") + sink("clock", "wait") +
             "  - {id: wait, plugin: window, from: in, options: {gap: 2500ms}}\n",
         {"message.timeout.secs=1"});
  await_results(1, "clock");
  add("a.in", {30, 90'000'000});
  await_results(1);
  stop();
  expect_untroubled();
  EXPECT_THAT(lines(), ElementsAre("0 86400000 3"));
}

TEST_F(Following, OptionsThatWouldMisreadSavedWindowsAreRefused) {
  add("a.in", {10});
  const std::string sum = ", aggregate: {total: sum(v)}";
  follow(with_window(seconds + sum));
  await_read(1);
  stop();
  for (const std::string& options : Words{
           "size: 2s, time: t, key: [k]" + sum, "size: 1000, time: t, key: [k]" + sum,
           "gap: 1s, time: t, key: [k]" + sum, "size: 1s, time: v, key: [k]" + sum,
           "size: 1s, key: [k]" + sum, "size: 1s, time: t, key: [v]" + sum, seconds + sum + ", slide: 500ms",
           seconds + ", aggregate: {total: max(v)}", seconds + ", aggregate: {total: sum(t)}"}) {
    const Result refused = validate(with_window(options));
    EXPECT_EQ(refused.status, 2) << options;
    EXPECT_THAT(refused.err, HasSubstr("--drop-state it")) << options;
  }
  run(with_window("size: 2s, time: t, key: [k]" + sum), {}, 2);

  add("a.in", {20, 9000});
  follow(
      with_window("size: 1000ms, time: t, key: [k], top: {n: 1, by: n}, aggregate: {n: count, all: SUM(v)}"));
  await_results(1);
  stop();
  EXPECT_THAT(lines(), ElementsAre("0 1000 a 2 2 1"));
}

TEST_F(Following, OptionsThatWouldMisreadASavedJoinAreRefused) {
  add("a.in", {10});
  follow(with_join(std::string(sides) + "time: t, within: 1s"));
  await_read(1);
  stop();
  for (const std::string& options :
       Words{std::string(sides) + "time: t, within: 2s", std::string(sides) + "time: [t, v], within: 1s",
             "left: in, right: other, key: [v], time: t, within: 1s"}) {
    const Result refused = validate(with_join(options));
    EXPECT_EQ(refused.status, 2) << options;
    EXPECT_THAT(refused.err, HasSubstr("--drop-state it")) << options;
  }
}

class ByArrival : public Following, public testing::WithParamInterface<std::string> {};

TEST_P(ByArrival, WindowsFireByTheClock) {
  const std::int64_t before = wall_time();
  add("a.in", {0, 0, 0});
  follow(with_window("size: 60ms, slide: 20ms"), {"guarantee=" + GetParam()});
  await([&] { return total("out", 2) >= 9; });
  add("a.in", {0, 0});
  await([&] { return total("out", 2) >= 15; });
  const std::int64_t after = wall_time();
  stop();
  EXPECT_EQ(total("out", 2), 15);
  std::int64_t last = before;
  for (const Numbers& window : rows_of(box.read("out"))) {
    EXPECT_EQ(window[0] % 20, 0);
    EXPECT_EQ(window[1] - window[0], 60);
    EXPECT_GT(window[1], std::exchange(last, window[1]));
  }
  EXPECT_LE(last, after);
}

TEST_P(ByArrival, TheEndOfTheInputFiresAll) {
  follows = false;
  add("a.in", {1, 2, 3});
  add("a.other", {4}, "b");
  add("a.other", {5});
  run(with_join(std::string(sides) + "within: 1h") + sink("alone", "it.unmatched_right") +
          sink("best", "top") +
          "  - {id: top, plugin: window, from: it, options: {size: 876000h, key: [left_t], top: {n: 2}}}\n",
      {"guarantee=" + GetParam()});
  EXPECT_THAT(lines(), UnorderedElementsAre("a 1 1 5 1", "a 2 1 5 1", "a 3 1 5 1"));
  EXPECT_THAT(lines("alone"), ElementsAre("4 b 1"));
  EXPECT_THAT(lines("best"), ElementsAre("0 3153600000000 1 1 1", "0 3153600000000 2 1 2"));
}

INSTANTIATE_TEST_SUITE_P(Under, ByArrival, testing::Values("exactly-once", "at-most-once"),
                         [](const auto& guarantee) {
                           return guarantee.index == 0 ? "ExactlyOnce" : "AtMostOnce";
                         });

}  // namespace
}  // namespace gale::test
