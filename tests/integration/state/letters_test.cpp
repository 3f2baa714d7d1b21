// `gale dead-letters replay` and `purge`, with a live run and with none.
#include "common.hpp"

namespace gale::test {
namespace {

class Letters : public Saved {
 protected:
  /// Returns the output and the log.
  std::string ask(Words arguments, int status = 0) {
    arguments.insert(arguments.begin(), "dead-letters");
    arguments.emplace_back("trial");
    const Result answer = run_gale(box, arguments);
    EXPECT_EQ(answer.status, status) << answer.err;
    return answer.out + answer.err;
  }
  [[nodiscard]] std::string id_of(std::int64_t value) const {
    for (const Data& letter : letters()) {
      if (letter["tuple"]["value"] == value) return std::string(letter["id"].text());
    }
    return "none";
  }
  [[nodiscard]] Numbers values_written() const {
    Numbers values;
    for (const Numbers& row : output()) values.push_back(row.at(0));
    return values;
  }
  /// Each value came through once, and each key's highest sum has them all.
  void expect_all_tallied(std::int64_t count) const {
    EXPECT_EQ(values_written(), numbers_below(count));
    const auto highest = [](const Rows& rows) {
      Numbers sums(16);
      for (const Numbers& row : rows) sums[row[0] % 16] = std::max(sums[row[0] % 16], row.at(1));
      return sums;
    };
    EXPECT_EQ(highest(output()), highest(tallied(count)));
    EXPECT_THAT(letters(), IsEmpty());
  }

  const Numbers rejected{1, 2, 3, 100, 205, 306, 407};
  const std::string rejects = "rejects: [1, 2, 3, 100, 205, 306, 407]";
};

class ReplayingUnder : public Letters, public testing::WithParamInterface<std::string> {
 protected:
  const Words config{"guarantee=" + GetParam(), "workers=2"};
  const Pipeline pipeline{
      .bolt = "plugin: trouble, parallelism: 2, options: {does: reject, on: [1, 2, 3, 100, 205, 306, 407]}"};

  void fail_again_then_succeed() {
    const std::string id = id_of(100);
    EXPECT_THAT(ask({"replay"}, 3), HasSubstr("replayed 7 dead letters: 0 succeeded, 7 failed again"));
    EXPECT_EQ(id_of(100), id);
    ASSERT_EQ(letters().size(), 7);
    EXPECT_EQ(letters()[0]["replays"], Value(1));
    tell("mended");
    EXPECT_THAT(ask({"replay", "--id", id}),
                HasSubstr("replayed 1 dead letter: 1 succeeded, 0 failed again"));
    EXPECT_EQ(id_of(100), "none");
    EXPECT_THAT(ask({"replay"}), HasSubstr("6 succeeded"));
    EXPECT_THAT(ask({"replay"}), HasSubstr("there is no dead letter to replay"));
  }
};

TEST_P(ReplayingUnder, EachGuaranteeWorksWhileTheRunGoesOn) {
  start(pipeline, config);
  await([&] { return !journal("tried").empty() && letters().size() == 7; });
  fail_again_then_succeed();
  tell("go");
  result = gale->wait();
  EXPECT_EQ(result.status, 0) << "no dead letter is left\n" << result.err;
  EXPECT_EQ(values_written(), numbers_below(1000));
}

TEST_P(ReplayingUnder, EachGuaranteeWorksAfterTheRunHasFinished) {
  tell("go");
  run(pipeline, config, 3);
  fail_again_then_succeed();
  EXPECT_EQ(values_written(), numbers_below(1000));
  EXPECT_EQ(journal("from").size(), 1) << "a replay started the spout";
  run(pipeline, config);
  EXPECT_THAT(result.err, HasSubstr("starting afresh"));
}

INSTANTIATE_TEST_SUITE_P(Named, ReplayingUnder,
                         testing::Values("at-most-once", "at-least-once", "exactly-once"));

TEST_F(Letters, AreNotThereUntilTheirEpochCommits) {
  arm("prepared");
  start(tally_with(rejects), {"checkpoint.interval.ms=60000"});
  tell("go");
  await_point("prepared");
  EXPECT_THAT(letters(), IsEmpty());
  kill_gale();
  run(tally_with(rejects), {}, 3);
  EXPECT_EQ(buried(), rejected);
}

TEST_F(Letters, GoIntoTheStateOfAFinishedRun) {
  tell("go");
  run(tally_with(rejects), {}, 3);
  tell("mended");
  ask({"replay"});
  expect_all_tallied(1000);
}

TEST_F(Letters, OfAnEarlierRunAreLeftSinceTheLastOneReadTheirInputAgain) {
  tell("go");
  run(tally_with(rejects), {}, 3);
  tell("mended");
  run(tally_with(rejects));
  const std::string written = box.read("out");
  EXPECT_THAT(ask({"replay"}, 3), HasSubstr("left 7 dead letters of earlier runs"));
  EXPECT_EQ(box.read("out"), written);
  EXPECT_THAT(ask({"replay", "--id", id_of(100)}), HasSubstr("1 succeeded"));
}

TEST_F(Letters, StillFindThatStateAfterARunThatCouldNotStart) {
  tell("go");
  run(tally_with(rejects), {}, 3);
  const Pipeline broken{.bolt = "plugin: trouble, options: {does: fatal, at: start}"};
  run(broken, {}, 2);
  tell("mended");
  ask({"replay"});
  expect_all_tallied(1000);
}

TEST_F(Letters, AreNotReplayedIntoStateThatWasSetAside) {
  tell("go");
  run(tally_with(rejects), {}, 3);
  run({.bolt = "plugin: trouble, options: {does: fatal, at: start}"}, {"--fresh"}, 2);
  EXPECT_THAT(ask({"replay"}, 2), HasSubstr("the state of 'trial' is gone"));
  EXPECT_EQ(buried(), rejected);
}

TEST_F(Letters, GoIntoTheStateOfAStoppedRunWhichThenResumes) {
  stop_halfway(tally_with(rejects));
  tell("mended");
  ask({"replay"});
  expect_all_tallied(500);
  run({});
  EXPECT_THAT(result.err, HasSubstr("resuming from checkpoint"));
  expect_all_tallied(1000);
}

TEST_F(Letters, FindTheirKeysTaskAfterARescale) {
  stop_halfway(tally_with(rejects, 2));
  run(tally_with("", 7), {"workers=2"}, 3);
  ask({"replay"});
  expect_all_tallied(1000);
}

TEST_F(Letters, ReplayedIntoAStoppedRunFireNoWindowEarly) {
  const std::string topology = R"(
spouts: [{id: in, plugin: steps, options: {count: 1000, wait_at: 500}}]
bolts:
  - {id: bad, plugin: trouble, from: in, options: {does: reject, on: [16]}}
  - {id: sum, plugin: windows, from: bad}
  - {id: out, plugin: file, from: sum, options: {path: out, format: lines}}
)";
  Trial::start(topology, {"checkpoint.interval.ms=10"});
  await_safe(500);
  stop();
  tell("mended");
  ask({"replay"});
  EXPECT_EQ(box.read("out"), "");
  tell("go");
  Trial::run(topology);
  ASSERT_EQ(output().size(), 16);
  EXPECT_EQ(output()[0].at(2), tallied(1000)[992][1]);
}

TEST_F(Letters, AreNotReplayedIntoStateThatWasNeverSaved) {
  tell("go");
  run(tally_with(rejects), {"guarantee=at-most-once"}, 3);
  EXPECT_THAT(ask({"replay"}, 2), HasSubstr("what 'sum' had gathered is not saved"));
  EXPECT_EQ(letters().size(), 7);
}

class AReplayThatIsKilledAt : public Letters, public testing::WithParamInterface<std::string> {};

TEST_P(AReplayThatIsKilledAt, HasOneEffectWithNoRun) {
  stop_halfway(tally_with(rejects));
  tell("mended");
  arm(GetParam());
  start_command({"dead-letters", "replay", "trial"});
  await_point(GetParam());
  kill_gale();
  ask({"replay"});
  run({});
  expect_all_tallied(1000);
}

TEST_P(AReplayThatIsKilledAt, HasOneEffectInALiveRun) {
  start(tally_with(rejects));
  await_safe(500);
  tell("mended");
  arm(GetParam());
  Gale replay(box, {"dead-letters", "replay", "trial"});
  kill_process(await_point(GetParam()));
  EXPECT_EQ(replay.wait().status, 0) << replay.err();
  tell("go");
  finish();
  expect_all_tallied(1000);
}

INSTANTIATE_TEST_SUITE_P(Point, AReplayThatIsKilledAt,
                         testing::Values("prepared", "committed", "publish-begun"));

TEST_F(Letters, AreChosenByIdAndByComponent) {
  tell("go");
  Trial::run(tally_with(rejects).text() +
                 "  - {id: bad, plugin: trouble, from: in, options: {does: reject, on: [8, 9]}}",
             {}, 3);
  EXPECT_EQ(lines_of(ask({"list", "--component", "bad"})).size(), 2);
  EXPECT_THAT(ask({"purge", "--id", "0123"}, 2), HasSubstr("there is no dead letter with the id '0123'"));
  EXPECT_THAT(ask({"purge", "--id", id_of(1), "--id", id_of(407)}), HasSubstr("purged 2 dead letters"));
  tell("mended");
  EXPECT_THAT(ask({"replay", "--component", "bad"}), HasSubstr("2 succeeded"));
  EXPECT_EQ(buried(), (Numbers{2, 3, 100, 205, 306}));
  EXPECT_THAT(ask({"purge"}), HasSubstr("purged 5 dead letters"));
  EXPECT_THAT(letters(), IsEmpty());
  EXPECT_EQ(output(), tallied(1000, rejected));
}

TEST_F(Letters, ThatWerePurgedDoNotComeBackWithARecovery) {
  arm("sweep");
  tell("go");
  start(tally_with(rejects), {"checkpoint.interval.ms=60000"});
  const pid_t coordinator = await_point("sweep");
  ask({"purge", "--id", id_of(1)});
  kill_process(coordinator);
  finish(3);
  EXPECT_EQ(buried(), Numbers(rejected.begin() + 1, rejected.end()));
}

TEST_F(Letters, AThousandInARowStopTheRunAndTheMendedOneMissesNothing) {
  const Pipeline rejecting{.bolt = "plugin: trouble, options: {does: reject}",
                           .steps = "count: 3000, per_epoch: 300"};
  run(rejecting, {"guarantee=exactly-once"}, 1);
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("1000 dead letters in a row at sum["), HasSubstr("the next run resumes it")));
  tell("mended");
  run(rejecting, {"guarantee=exactly-once"}, 3);
  ask({"replay"});
  EXPECT_EQ(values_written(), numbers_below(3000));
}

TEST_F(Letters, MoreInARowCanBeAllowedWhenTheyAreReallyBad) {
  const Pipeline rejecting{.bolt = "plugin: trouble, options: {does: reject}", .steps = "count: 1500"};
  run(rejecting, {"guarantee=exactly-once"}, 1);
  EXPECT_THAT(result.err, HasSubstr("raise 'topology.max.consecutive.dead.letters'"));
  run(rejecting, {"guarantee=exactly-once", "max.consecutive.dead.letters=2000"}, 3);
  EXPECT_EQ(buried(), numbers_below(1500));
}

}  // namespace
}  // namespace gale::test
