// What a topology is said to get from end to end, and which guarantees are refused.
#include "common.hpp"

namespace gale::test {
namespace {

class Guarantees : public Saved {
 protected:
  static std::string chain(const std::string& spout, const std::string& bolt,
                           const std::string& path = "out") {
    return "spouts: [{id: in, plugin: " + spout + "}]\nbolts:\n  - {id: sum, from: in, plugin: " + bolt +
           "}\n  - {id: out, from: sum, plugin: file, options: {format: lines, path: '" + path + "'}}\n";
  }
  void expect_told(const std::string& topology, const Words& config, const Words& lines) {
    const Result checked = validate(topology, config);
    Trial::run(topology, config);
    for (const std::string& line : lines) {
      EXPECT_THAT(checked.out, HasSubstr(line));
      EXPECT_THAT(result.err, HasSubstr(line));
    }
    EXPECT_EQ(occurrences(checked.out, "Weakened"), lines.size() - 1);
  }

  const std::string steps = "steps, options: {count: 100}";
  const std::string ledger = "ledger, options: {count: 100}";
  const std::string by_value = "tally, options: {key: [value]}";
};

TEST_F(Guarantees, StateMeansExactlyOnce) {
  expect_told(chain(steps, "tally"), {},
              {"Guarantee: exactly-once from end to end, because there is state in 'sum'."});
  EXPECT_EQ(parse_json(box.read("summary.json"))["guarantee"].text(), "exactly-once");
}

TEST_F(Guarantees, StateRaisesAtLeastOnceWithANote) {
  expect_told(chain(steps, "tally"), {"guarantee=at-least-once"},
              {"Guarantee: exactly-once from end to end"});
  EXPECT_THAT(result.err, HasSubstr("note: 'sum' keeps state"));
}

TEST_F(Guarantees, PositionsAndACommittingSinkGiveExactlyOnceOnlyByName) {
  expect_told(chain(steps, "relay"), {}, {"Guarantee: at-least-once from end to end."});
  expect_told(chain(steps, "relay"), {"guarantee=exactly-once"},
              {"Guarantee: exactly-once from end to end, as was asked for."});
}

TEST_F(Guarantees, TheComponentsThatWeakenItAreNamed) {
  expect_told(chain(ledger, by_value, "-"), {},
              {"Guarantee: exactly-once within the topology", "Weakened by 'in', which cannot rewind",
               "Weakened by 'out', which cannot commit"});
  EXPECT_EQ(sorted_column(), numbers_below(100));
  EXPECT_EQ(journal("ack").size(), 100);
}

TEST_F(Guarantees, OneThatWasAskedForAndCannotBeKeptIsRefused) {
  const Words exactly{"guarantee=exactly-once"};
  EXPECT_THAT(refusal(chain(ledger, by_value), exactly),
              HasSubstr("trial.yaml:3: exactly-once was asked for, but spout 'in' cannot rewind"));
  EXPECT_THAT(refusal(chain(steps, "tally", "-"), exactly),
              HasSubstr("trial.yaml:6: exactly-once was asked for, but bolt 'out' cannot commit"));
  EXPECT_THAT(refusal(chain(steps, "sum"), exactly), HasSubstr("bolt 'sum' keeps results in its own memory"));
  EXPECT_THAT(refusal(chain(steps, "tally"), {"guarantee=exactly-once", "acker.executors=0"}),
              HasSubstr("acker"));
}

TEST_F(Guarantees, StateWithNoAckersIsRefused) {
  EXPECT_THAT(refusal(chain(steps, "tally"), {"acker.executors=0"}),
              HasSubstr("'sum' keeps state, and checkpoints need an acker"));
}

TEST_F(Guarantees, ACycleBesideStateIsRefused) {
  EXPECT_THAT(refusal(chain(steps, "tally") +
                      "  - {id: loop, plugin: laps, from: [in, loop.again], options: {laps: 2}}"),
              HasSubstr("checkpoints cannot be taken of the cycle from 'loop' back to 'loop'"));
}

TEST_F(Guarantees, AGroupingThatCouldSplitAKeyIsRefused) {
  for (const std::string grouping :
       {"shuffle", "all", "{type: fields, args: [value]}", "{type: partial_key, args: [key]}"}) {
    EXPECT_THAT(refusal(chain(steps, "tally, parallelism: 2, grouping: " + grouping)),
                HasSubstr("key to two tasks"));
  }
}

TEST_F(Guarantees, AtMostOnceKeepsStateInMemoryAndSavesNothing) {
  expect_told(chain(steps, "tally, parallelism: 2"), {"guarantee=at-most-once"},
              {"lost on a failure, as is the state of 'sum'."});
  EXPECT_EQ(output(), tallied(100));
  EXPECT_THAT(files(".gale/trial/checkpoints/*/*"), IsEmpty());
}

TEST_F(Guarantees, AtMostOnceFiresTimersAtTheEnd) {
  run({.bolt = "plugin: windows", .steps = "count: 100"}, {"guarantee=at-most-once"});
  EXPECT_EQ(output().size(), 16);
}

TEST_F(Guarantees, AStoppedAtMostOnceRunIsNotResumed) {
  start({}, {"guarantee=at-most-once"});
  await([&] { return occurrences(box.read("out"), "\n") == 500; });
  stop();
  EXPECT_THAT(result.err, Not(HasSubstr("resumes")));
  std::filesystem::remove(box / "out");
  tell("go");
  run({}, {"guarantee=at-most-once"});
  EXPECT_THAT(result.err, HasSubstr("starting afresh"));
  EXPECT_EQ(output(), tallied(1000));
}

}  // namespace
}  // namespace gale::test
