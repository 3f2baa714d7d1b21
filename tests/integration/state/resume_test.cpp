// Where a run starts, and what it says about that.
#include "common.hpp"

namespace gale::test {
namespace {

using Resuming = Saved;

TEST_F(Resuming, AStoppedRunGoesOnAndSaysSo) {
  stop_halfway();
  EXPECT_THAT(result.err, AllOf(HasSubstr("the next run resumes it"), Not(HasSubstr("resuming")),
                                Not(HasSubstr("afresh"))));
  EXPECT_EQ(output(), tallied(500));

  const std::string before = contents_of(".gale");
  EXPECT_THAT(validate(Pipeline().text()).out, HasSubstr("A run would be resuming from checkpoint"));
  EXPECT_EQ(contents_of(".gale"), before);

  run({});
  EXPECT_THAT(result.err, AllOf(HasSubstr("resuming from checkpoint"), Not(HasSubstr("next run"))));
  EXPECT_EQ(figure("in", "emitted"), 500);
  EXPECT_EQ(output(), tallied(1000));
}

TEST_F(Resuming, AFinishedRunIsFollowedByAFreshOneWhateverHasChanged) {
  run({.bolt = "plugin: windows", .steps = "count: 100"});
  std::filesystem::remove(box / "out");
  run({.steps = "count: 200"});
  EXPECT_THAT(result.err, HasSubstr("starting afresh, since the last run finished"));
  EXPECT_EQ(output(), tallied(200));
  EXPECT_EQ(files(".gale/trial/checkpoints/*").size(), 1);
}

TEST_F(Resuming, ARunThatWasKilledBeforeItsFirstCheckpointGoesOnFromTheStart) {
  arm("prepared");
  start({});
  await_point("prepared");
  kill_gale();
  tell("go");
  run({});
  EXPECT_THAT(result.err, HasSubstr("resuming from the start"));
  EXPECT_EQ(output(), tallied(1000));
}

TEST_F(Resuming, AFinishedRunIsNotPublishedAsTheResultOfAnotherInput) {
  box.write("a.txt", "one\n");
  box.write("b.txt", "two\n");
  arm("committed-last");
  start_example("wordcount.yaml", {"--set", "input=a.txt"});
  await_point("committed-last");
  kill_gale();
  start_example("wordcount.yaml", {"--set", "input=b.txt"});
  finish(2);
  EXPECT_THAT(result.err, HasSubstr("--fresh"));
  start_example("wordcount.yaml", {"--set", "input=a.txt"});
  finish();
  EXPECT_EQ(result.out, "{\"word\":\"one\",\"count\":1}\n");
}

TEST_F(Resuming, ARunThatFailedGoesOnOnceItIsMended) {
  const std::string failing =
      Pipeline().text() + "  - {id: bad, plugin: trouble, from: in, options: {does: fatal, on: [700]}}";
  Trial::start(failing, {"checkpoint.interval.ms=10"});
  await_safe(500);
  tell("go");
  finish(1);
  EXPECT_THAT(result.err, HasSubstr("the next run resumes it"));
  run({});
  EXPECT_EQ(output(), tallied(1000));
}

TEST_F(Resuming, PositionsAreSavedUnderAtLeastOnceToo) {
  const Pipeline stateless{.bolt = "plugin: relay"};
  start(stateless);
  await_safe(500);
  kill_gale();
  tell("go");
  run(stateless);
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("Guarantee: at-least-once"), HasSubstr("resuming from checkpoint")));
  EXPECT_EQ(figure("in", "emitted"), 500);
  EXPECT_EQ(output().size(), 1000);
}

TEST_F(Resuming, OptionsPluginsAndNewStateMayChange) {
  stop_halfway(
      {.bolt = "plugin: tally, numTasks: 5, options: {rejects: [900]}", .steps = "count: 700, wait_at: 500"});
  Trial::run(R"(
spouts: [{id: in, plugin: steps, options: {count: 1000}}]
bolts:
  - {id: between, plugin: relay, from: in}
  - {id: sum, plugin: tally, from: between, parallelism: 3}
  - {id: out, plugin: file, from: sum, options: {path: out, format: lines}}
  - {id: added, plugin: tally, from: in}
  - {id: print, plugin: file, from: added, options: *print}
)",
             {"workers=2"});
  EXPECT_EQ(output(), tallied(1000));
  EXPECT_EQ(rows(), tallied(1000, {}, 500));
}

TEST_F(Resuming, AMigrationIsAppliedOnceToEachKey) {
  stop_halfway();
  Pipeline migrating = tally_with("version: 2, migration: negate");
  migrating.steps = "count: 1000, wait_at: 503";
  std::filesystem::remove(box / "go");
  start(migrating);
  await_safe(503);
  stop();
  tell("go");
  run(tally_with("version: 2"));

  Rows expected = tallied(1000);
  for (std::size_t value = 500; value < expected.size(); ++value)
    expected[value][1] -= 2 * expected[484 + ((value - 484) % 16)][1];
  EXPECT_EQ(output(), expected);
}

TEST_F(Resuming, StateOfEachTaskIsMergedWhenItsPluginCan) {
  const auto merging = [](int tasks, int wait_at) {
    return Pipeline{
        .bolt = "plugin: task_tally, options: {merges: true}, parallelism: " + std::to_string(tasks),
        .steps = "count: 1000, wait_at: " + std::to_string(wait_at)};
  };
  for (const auto& [tasks, position] :
       {std::pair(4, 200), std::pair(7, 400), std::pair(2, 400), std::pair(3, 600)}) {
    start(merging(tasks, position));
    await_safe(position);
    stop();
    std::filesystem::remove(box / "journal");
  }
  run(merging(1, -1));
  EXPECT_EQ(output(), Rows{{999 * 1000 / 2}});
}

TEST_F(Resuming, ATimeToLiveRunsOnWhileNothingRuns) {
  stop_halfway(tally_with("time_to_live: 1h"));
  const auto stopped = std::chrono::system_clock::now();
  ASSERT_TRUE(
      eventually([&] { return std::chrono::system_clock::now() > stopped + std::chrono::seconds(1); }));
  run_shell(box, "cp -a .gale saved; mv out first");

  Pipeline one_of_each_key = tally_with("time_to_live: 1h");
  one_of_each_key.steps = "count: 516";
  run(one_of_each_key);
  const Rows all = tallied(516);
  EXPECT_EQ(output(), Rows(all.begin() + 500, all.end()));

  one_of_each_key.bolt = tally_with("time_to_live: 1s").bolt;
  std::filesystem::remove(box / "out");
  run(one_of_each_key, {"--data-dir=saved"});
  EXPECT_EQ(output(), tallied(516, {}, 500));
}

TEST_F(Resuming, FreshStartsOverAndSetsTheOldDataAside) {
  stop_halfway();
  std::filesystem::rename(box / "out", box / "first");
  EXPECT_THAT(validate(Pipeline().text(), {"--fresh"}).out, HasSubstr("starting afresh"));
  EXPECT_THAT(files(".gale/trial/set-aside"), IsEmpty());
  run({}, {"--fresh"});
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("starting afresh, as --fresh says"),
                    HasSubstr("set aside in " + (box / files(".gale/trial/set-aside/*").at(0)).string())));
  EXPECT_EQ(output(), tallied(1000));

  run_shell(box, "mv first out; mkdir back; mv .gale/trial/set-aside/* back/trial");
  run({}, {"--data-dir=back"});
  EXPECT_EQ(figure("in", "emitted"), 500);
  EXPECT_EQ(output(), tallied(1000));
}

TEST_F(Resuming, DropStateKeepsTheRestAndSetsTheOldDataAside) {
  stop_halfway();
  run_shell(box, "cp out first");
  run({.bolt = "plugin: float_tally"}, {"--drop-state=sum"});
  EXPECT_THAT(result.err, AllOf(HasSubstr("resuming from checkpoint"), HasSubstr("set aside in")));
  EXPECT_EQ(output(), joined(tallied(500), tallied(1000, {}, 500)));

  run_shell(box, "mv first out; mkdir back; mv .gale/trial/set-aside/* back/trial");
  run({}, {"--data-dir=back"});
  EXPECT_EQ(output(), tallied(1000));
}

TEST_F(Resuming, CheckpointsGoWhereTheUrlSays) {
  const Words elsewhere{"checkpoint.url=file://" + (box / "elsewhere").string()};
  stop_halfway({}, elsewhere);
  EXPECT_THAT(files(".gale/trial/checkpoints"), IsEmpty());
  EXPECT_EQ(files("elsewhere/trial/checkpoints/*/*.manifest").size(), 1);
  EXPECT_EQ(run_shell(box, "find elsewhere -perm /077").out, "");
  EXPECT_THAT(refusal(Pipeline()), ContainsRegex("manifest is missing"));
  EXPECT_THAT(refusal(Pipeline(), {"checkpoint.url=ftp://host/folder"}),
              HasSubstr("topology.checkpoint.url"));
  run({}, elsewhere);
  EXPECT_EQ(output(), tallied(1000));
}

TEST_F(Resuming, OldCheckpointFilesAreRemoved) {
  start({.bolt = "plugin: tally", .steps = "count: 1000, per_epoch: 5, wait_at: 500"},
        {"checkpoint.interval.ms=1"});
  await_safe(500);
  stop();
  EXPECT_EQ(files(".gale/trial/checkpoints/*/*.manifest").size(), 1);
  EXPECT_LT(files(".gale/trial/checkpoints/*/*").size(), 20) << "of 100 checkpoints";
}

TEST_F(Resuming, AnIdleTopologyWritesNothing) {
  const auto after_more_epochs = [&](std::size_t epochs) {
    await([&, until = journal("safe").size() + epochs] { return journal("safe").size() >= until; });
    return run_shell(box, "find .gale out -printf '%p %T@\\n'").out;
  };
  start({});
  await_safe(500);
  const std::string settled = after_more_epochs(3);
  EXPECT_EQ(after_more_epochs(10), settled);
  stop();
}

TEST_F(Resuming, StatePastItsBoundStopsTheRunAndAHigherBoundFinishesIt) {
  const Pipeline hoarding{.bolt = "plugin: hoard, parallelism: 2", .steps = "count: 3000, per_epoch: 50"};
  run(hoarding, {"state.max.mb=150", "checkpoint.interval.ms=1"}, 1);
  EXPECT_THAT(result.err, AllOf(HasSubstr("the limit is 150 MiB; raise 'topology.state.max.mb'"),
                                HasSubstr("the next run resumes it")));
  EXPECT_EQ(box.read("out"), "");
  run({.bolt = "plugin: hoard", .steps = "count: 3000, per_epoch: 500"}, {"state.max.mb=4000"});
  EXPECT_LT(figure("in", "emitted"), 3000);
  EXPECT_EQ(output(), (Rows{{3000, 2999 * 3000 / 2}}));
}

}  // namespace
}  // namespace gale::test
