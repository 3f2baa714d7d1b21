// Under exactly-once, an attempt that fails leaves nothing in state, timers or output.
#include "plugins/tallying.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Scenario7 : public Tallying, public testing::WithParamInterface<int> {
 protected:
  void run_bolt(const std::string& bolt, Words config, int status = 0) {
    config.insert(config.end(), {"workers=" + std::to_string(GetParam()), "guarantee=exactly-once"});
    run({.bolt = bolt, .steps = "count: 600, per_epoch: 200"}, config, status);
  }
  /// In the order of the file.
  [[nodiscard]] Rows written() const { return rows_of(box.read("out")); }

  static Rows as_if_never_fumbled(const Numbers& left_out) {
    Rows rows = tallied(600, left_out);
    Numbers lengths(16);
    std::int64_t inputs = 0;
    for (Numbers& row : rows) row.insert(row.end(), {++lengths[row[0] % 16], ++inputs});
    return rows;
  }
};

TEST_P(Scenario7, MutatingEmittingBatchesAndThrowingHasOneEffectInOrder) {
  run_bolt("plugin: fumble, options: {on: [0, 199, 300, 599], times: 2}", {});
  EXPECT_EQ(journal("tried").size(), 8);
  EXPECT_EQ(written(), as_if_never_fumbled({}));
  EXPECT_THAT(result.err, Not(HasSubstr("going back")));
}

TEST_P(Scenario7, AnInputThatAlwaysThrowsHasNoEffectButItsDeadLetter) {
  run_bolt("plugin: fumble, options: {on: [0, 300], times: 99}", {"max.attempts=3"}, 3);
  EXPECT_EQ(journal("tried").size(), 6);
  EXPECT_EQ(written(), as_if_never_fumbled({0, 300}));
  EXPECT_EQ(buried(), (Numbers{0, 300}));
  EXPECT_EQ(letters().at(0)["attempts"].integer(), 3);
}

TEST_P(Scenario7, AnAckAfterTheTimeoutHasNoEffect) {
  run_bolt("plugin: tardy, options: {on: 300, sums: false}", {"message.timeout.secs=0.6"});
  EXPECT_THAT(result.err, HasSubstr("timed out in sum["));
  EXPECT_EQ(journal("late").size(), 1);
  Numbers values;
  for (const Numbers& row : written()) values.push_back(row.at(0));
  // What the bolt did with later inputs meanwhile stands, so only the one that it held is out of turn.
  EXPECT_EQ(std::erase(values, 300), 1);
  Numbers others = numbers_below(600);
  std::erase(others, 300);
  EXPECT_EQ(values, others);
}

TEST_P(Scenario7, AnInputThatChangedStateAndTimesOutHasOneEffectInOrder) {
  run_bolt("plugin: tardy, options: {on: 300, sums: true}", {"message.timeout.secs=0.6"});
  EXPECT_THAT(result.err, HasSubstr("timed out in sum["));
  EXPECT_EQ(written(), tallied(600));
}

INSTANTIATE_TEST_SUITE_P(Workers, Scenario7, testing::Values(1, 3), testing::PrintToStringParamName());

class Scenario8UnderExactlyOnce : public Tallying {
 protected:
  /// The file has the numbers below 100,000, so N is on line N + 1.
  void expect_isolated(const std::string& does, const Numbers& poison, const std::string& cause,
                       const std::string& timeout = "30") {
    ASSERT_EQ(run_shell(box, "seq 0 99999 >numbers; cp numbers expected").status, 0);
    std::string on;
    for (const std::int64_t value : poison) {
      on += std::to_string(value) + ",";
      run_shell(box, "sed -i '/^" + std::to_string(value) + "$/d' expected");
    }
    Trial::run(R"(
spouts: [{id: in, plugin: file, options: {path: numbers, fields: {value: int}}}]
bolts:
  - {id: out, plugin: file, from: bad, options: {path: out, format: lines}}
  - {id: bad, plugin: trouble, from: in, options: {does: )" +
                   does + ", on: [" + on + "]}}",
               {"guarantee=exactly-once", "workers=2", "max.attempts=2", "checkpoint.interval.ms=20",
                "message.timeout.secs=" + timeout},
               3);
    EXPECT_EQ(run_shell(box, "cmp expected out 2>&1").out, "");
    EXPECT_EQ(journal("tried").size(), 2 * poison.size());
    Numbers values;
    for (const Data& letter : letters()) {
      values.push_back(letter["tuple"]["value"].integer());
      EXPECT_THAT(letter["reason"].text(), HasSubstr(cause));
      EXPECT_EQ(letter["attempts"].integer(), 2);
      EXPECT_EQ(letter["source"]["line"], Value(values.back() + 1));
    }
    EXPECT_THAT(values, testing::UnorderedElementsAreArray(poison));
  }
};

TEST_F(Scenario8UnderExactlyOnce, OnlyTheTuplesThatSegfaultAreDeadLettered) {
  expect_isolated("segfault", {0, 12'345, 12'346, 99'999}, "crashed in bad[1]: it was killed by SIGSEGV");
}

TEST_F(Scenario8UnderExactlyOnce, OnlyTheTupleThatHangsIsDeadLettered) {
  expect_isolated("hang", {54'321}, "timed out in bad[1]", "1");
}

}  // namespace
}  // namespace gale::test
