// Cycles, ticks, many tasks, and what values survive.
#include <csignal>

#include "plugins/trial.hpp"
#include "plugins/values.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

struct Tracking {
  std::string name;
  std::string anchored;
  std::string guarantee;
};
void PrintTo(const Tracking& tracking, std::ostream* out) { *out << tracking.name; }

class Cycles : public Trial, public testing::WithParamInterface<Tracking> {
 protected:
  void start_cycle(const std::string& spout_options, const std::string& way_back) {
    const std::string anchored = "anchored: " + GetParam().anchored;
    start("spouts: [{id: in, plugin: generate, options: " + spout_options +
              "}]\nbolts:" + "\n  - {id: laps, plugin: laps, from: [in, " + way_back +
              "], parallelism: 2, numTasks: 3," + "     options: {laps: 25, " + anchored + "}}" +
              "\n  - {id: far, plugin: relay, from: laps.again, parallelism: 2, options: {" + anchored +
              "}}" + "\n  - {id: back, plugin: relay, from: far, options: {" + anchored + "}}" +
              "\n  - {id: out, plugin: file, from: laps, options: *print}",
          {"workers=2", "guarantee=" + GetParam().guarantee});
  }
};

TEST_P(Cycles, ABoltThatFeedsItselfEndsWithNothingLost) {
  start_cycle("{count: 2000}", "laps.again");
  finish();
  EXPECT_EQ(sorted_column(), numbers_below(2000));
  EXPECT_EQ(figure("laps", "executed"), 2000 * 26);
}

TEST_P(Cycles, ARingOfThreeBoltsEndsWithNothingLost) {
  start_cycle("{count: 2000}", "back");
  finish();
  EXPECT_EQ(sorted_column(), numbers_below(2000));
}

TEST_P(Cycles, ALoneTupleInARingIsWaitedFor) {
  start_cycle("{count: 1}", "back");
  finish();
  EXPECT_EQ(result.out, "0\n");
}

TEST_P(Cycles, ASignalDrainsARing) {
  start_cycle("{rate: 20000}", "back");
  await_lines(100);
  gale->signal(SIGINT);
  finish();
  EXPECT_EQ(sorted_column(), numbers_below(figure("in", "emitted")));
}

INSTANTIATE_TEST_SUITE_P(Tracking, Cycles,
                         testing::Values(Tracking{"Anchored", "true", "at-least-once"},
                                         Tracking{"Unanchored", "false", "at-least-once"},
                                         Tracking{"AtMostOnce", "true", "at-most-once"}),
                         testing::PrintToStringParamName());

class Ticks : public Trial {
 protected:
  void expect_ticks_behind(const std::string& spout_options) {
    start("spouts: [{id: in, plugin: generate, options: " + spout_options + R"(}]
bolts:
  - {id: ticking, plugin: ticker, from: in, numTasks: 2, config: {topology.tick.tuple.freq.secs: 0.05}}
  - {id: silent, plugin: ticker, from: in}
  - {id: out, plugin: file, from: ticking, options: *print}
)");
    await_lines(8);
    gale->signal(SIGINT);
    finish();
    EXPECT_EQ(without_repeats(sorted_column()), numbers_below(2));
    for (const Numbers& row : rows()) EXPECT_GE(row.at(2), row.at(1) * 50'000'000) << "a tick came early";
    EXPECT_EQ(figure("silent", "emitted"), 0);
  }
};

TEST_F(Ticks, ReachEachTaskOfAnIdleBoltThatAsksForThem) { expect_ticks_behind("{rate: 0.001}"); }
TEST_F(Ticks, ReachEachTaskOfABusyBoltThatAsksForThem) { expect_ticks_behind("{}"); }

using Tasks = Trial;

TEST_F(Tasks, ManyShareAFewExecutors) {
  run(R"(
spouts: [{id: in, plugin: generate, parallelism: 2, numTasks: 37, options: {count: 10000}}]
bolts:
  - {id: tag, plugin: tag, from: in, parallelism: 3, numTasks: 100, grouping: {type: fields, args: [value]}}
  - {id: out, plugin: file, from: tag, options: *print}
)",
      {"workers=2"});
  EXPECT_EQ(sorted_column(), numbers_below(10'000));
  EXPECT_EQ(without_repeats(sorted_column(1)), numbers_below(100));
  for (const Numbers& row : rows()) ASSERT_EQ(row.at(3), 1 + (row.at(0) % 37)) << "the sender's task";
}

class Carrying : public Trial {
 protected:
  /// Each bolt is in another worker than the one before it.
  void expect_carried(const std::string& what, const Numbers& carried, const Numbers& refused = {}) {
    std::string list;
    for (const Numbers& part : {refused, carried}) {
      for (const std::int64_t number : part) list += std::to_string(number) + ",";
    }
    run("spouts: [{id: a, plugin: generate, options: {values: [" + list +
            "]}}]\nbolts:" + "\n  - {id: b, plugin: make, from: a, options: {what: " + what + R"(}}
  - {id: c, plugin: relay, from: b}
  - {id: d, plugin: spell, from: c, grouping: all}
  - {id: e, plugin: file, from: d, options: *print}
)",
        {"workers=2"}, refused.empty() ? 0 : 3);
    std::string expected;
    for (const std::int64_t number : carried) expected += probes::spelled(probes::made(what, number)) + " \n";
    EXPECT_EQ(result.out, expected);
  }
};

TEST_F(Carrying, EveryValueKeepsItsTypeAndBitsAcrossWorkers) {
  expect_carried("sample", numbers_below(std::ssize(probes::samples())));
}

TEST_F(Carrying, GoesOverTcpOnlyIfThatIsAskedFor) {
  for (const bool asked : {false, true}) {
    start(R"(
spouts: [{id: in, plugin: generate, options: {rate: 1000}}]
bolts: [{id: out, plugin: file, from: in, grouping: all, options: *print}]
)",
          {"workers=2", "--fresh"}, {.environment = {asked ? "GALE_LINKS=tcp" : "GALE_LINKS="}});
    await_lines(10);
    const std::string sockets =
        "find /proc/" + std::to_string(process_of("worker 0")) + "/fd -type l -printf '%l\\n'";
    const Result over_tcp = run_shell(
        box, R"(awk '{ print "socket:[" $10 "]" }' /proc/net/tcp >tcp; )" + sockets + " | grep -Fxf tcp");
    EXPECT_EQ(over_tcp.status, asked ? 0 : 1) << over_tcp.err;
    stop();
    expect_untroubled();
  }
}

TEST_F(Carrying, NestingOf64PassesAnd65IsRefused) {
  expect_carried("nest", {63, 64}, {65});
  EXPECT_THAT(letters().at(0)["reason"].text(), HasSubstr("64"));
  EXPECT_EQ(letters().at(0)["tuple"]["value"].integer(), 65);
}

TEST_F(Carrying, ATuplePast16MiBIsRefused) {
  expect_carried("text", {1}, {(16 << 20) + 1});
  EXPECT_THAT(letters().at(0)["reason"].text(), HasSubstr("16 MiB"));
}

TEST_F(Carrying, ADeadLetterKeepsAValueNested64Deep) {
  run(R"(
spouts: [{id: in, plugin: generate, options: {values: [64]}}]
bolts:
  - {id: make, plugin: make, from: in, options: {what: nest}}
  - {id: bad, plugin: trouble, from: make, options: {does: reject}}
)",
      {"workers=2"}, 3);
  EXPECT_THAT(run_gale(box, {"dead-letters", "list", "trial"}).out,
              HasSubstr(':' + std::string(64, '[') + '1' + std::string(64, ']') + '}'));
}

}  // namespace
}  // namespace gale::test
