// What would be dropped or misread is refused, by `validate` as by `run`, and nothing is changed.
#include "common.hpp"
#include "storage/blob.hpp"

namespace gale::test {
namespace {

struct Change {
  std::string name;
  std::string before;
  std::string after;
  std::string cause;
};
void PrintTo(const Change& change, std::ostream* out) { *out << change.name; }

class AChangeThatDoesNotFit : public Saved, public testing::WithParamInterface<Change> {};

TEST_P(AChangeThatDoesNotFit, IsRefusedWithItsWaysOut) {
  stop_halfway({.bolt = GetParam().before});
  const Pipeline changed{.bolt = GetParam().after};
  EXPECT_THAT(refusal(changed), AllOf(HasSubstr("the saved state 'sums' of 'sum' " + GetParam().cause),
                                      HasSubstr("--drop-state sum"), HasSubstr("--fresh")));
  EXPECT_EQ(validate(changed.text(), {"--fresh"}).status, 0);
  run(changed, {"--drop-state=sum"});
  EXPECT_EQ(figure("in", "emitted"), 500);
}

INSTANTIATE_TEST_SUITE_P(
    Each, AChangeThatDoesNotFit,
    testing::Values(
        Change{"NoState", "plugin: tally", "plugin: relay", "would be dropped, since the plugin 'relay'"},
        Change{"Key", "plugin: tally", "plugin: tally, options: {key: [value]}",
               "is by the key [key], which is now [value]"},
        Change{"Type", "plugin: tally", "plugin: float_tally", "has the type int64, which is now float64"},
        Change{"Kind", "plugin: tally", "plugin: task_tally", "was of the kind 'keyed', and is now 'task'"},
        Change{"LaterVersion", "plugin: tally", "plugin: tally, options: {version: 2}",
               "has version 1, and the plugin has no migration to its 2"},
        Change{"EarlierVersion", "plugin: tally, options: {version: 2}", "plugin: tally",
               "has version 2, newer than the plugin's 1"},
        Change{"TasksWithNoMerge", "plugin: task_tally, numTasks: 2", "plugin: task_tally, numTasks: 3",
               "belongs to each of 2 tasks, and with no `merge` it cannot go to 3"}),
    testing::PrintToStringParamName());

using Refusing = Saved;

TEST_F(Refusing, EachRemovedComponentIsNamed) {
  stop_halfway();
  const std::string renamed = R"(
spouts: [{id: source, plugin: steps, options: {count: 10}}]
bolts: [{id: total, plugin: tally, from: source}]
)";
  EXPECT_THAT(refusal(renamed), AllOf(HasSubstr("the saved position 'next' of 'in' would be dropped"),
                                      HasSubstr("the saved state 'sums' of 'sum' would be dropped")));
  EXPECT_THAT(refusal(renamed, {"--drop-state=in"}),
              AllOf(HasSubstr("--drop-state sum"), Not(HasSubstr("'in'"))));
  Trial::run(renamed, {"--drop-state=in", "--drop-state=sum"});
}

TEST_F(Refusing, DropStateOfNoSuchComponentSuggestsOne) {
  stop_halfway();
  EXPECT_THAT(refusal(Pipeline(), {"--drop-state=summ"}), HasSubstr("did you mean 'sum'?"));
}

TEST_F(Refusing, AGuaranteeThatTakesNoCheckpointsWouldDropTheRun) {
  stop_halfway();
  EXPECT_THAT(refusal(Pipeline(), {"guarantee=at-most-once"}), HasSubstr("--fresh"));
}

TEST_F(Refusing, ASinkIsNotRemovedWhileItHasOutputToPublish) {
  arm("committed");
  start({.steps = "count: 100"}, {"checkpoint.interval.ms=60000"});
  await_point("committed");
  kill_gale();
  EXPECT_THAT(refusal("spouts: [{id: in, plugin: steps, options: {count: 100}}]\n"
                      "bolts: [{id: sum, plugin: tally, from: in}]"),
              HasSubstr("'out' has committed output that may not be published yet"));
}

TEST_F(Refusing, AMigrationThatThrowsLosesNothing) {
  stop_halfway();
  run(tally_with("version: 2, migration: refuse"), {}, 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr("cannot be migrated from version 1: too old"),
                                HasSubstr("--drop-state sum"), HasSubstr("--fresh")));
  run({});
  EXPECT_EQ(output(), tallied(1000));
}

TEST_F(Refusing, AnInputThatIsNoLongerTheSameNamesTheWaysOut) {
  const auto counting = [](const std::string& options) {
    return "spouts: [{id: in, plugin: generate, options: {rate: 1000, " + options +
           "}}]\nbolts: [{id: out, plugin: file, from: in, options: *print}]";
  };
  Trial::start(counting("start: 0"));
  await_lines(1);
  stop();
  Trial::run(counting("values: [1]"), {}, 2);
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("in[1] cannot resume"), HasSubstr("--drop-state in"), HasSubstr("--fresh")));
  Trial::run(counting("values: [1]"), {"--drop-state=in"});
  EXPECT_EQ(result.out, "1\n");
}

TEST_F(Refusing, AFileThatIsLostDuringARunIsNeverTakenForEmptyState) {
  start({});
  await_safe(500);
  const std::string file = files(".gale/trial/checkpoints/*/*.state").back();
  std::filesystem::rename(box / file, box / "lost");
  kill_process(process_of("worker 0"));
  finish(1);
  EXPECT_THAT(result.err, HasSubstr(file + " is missing"));
  std::filesystem::rename(box / "lost", box / file);
  tell("go");
  run({});
  EXPECT_EQ(output(), tallied(1000));
}

/// The parameter is the ending of a file's name.
class ADamagedFile : public Saved, public testing::WithParamInterface<const char*> {};

TEST_P(ADamagedFile, IsRefusedByNameUntilItIsPutRight) {
  Pipeline pipeline = tally_with("rejects: [0, 1, 2, 3, 4, 5, 6, 7]");
  pipeline.steps = "count: 100";
  pipeline.sink = "parallelism: 2, " + pipeline.sink;
  arm("committed");
  start(pipeline, {"checkpoint.interval.ms=60000"});
  await_point("committed");
  kill_gale();

  const Words kind = lines_of(run_shell(box, "find .gale -name '*" + std::string(GetParam()) + "'").out);
  const std::string& file = kind.at(0);
  const std::string whole = box.read(file);
  storage::write_blob(box / "stranger", {"record", 1}, R"({"format": 1, "restarts": 1})");
  const std::string sibling = std::string(GetParam()) == ".manifest"
                                  ? files(".gale/trial/checkpoints/*/*.state").at(0)
                              : kind.size() == 1 ? "stranger"
                                                 : kind.at(1);
  const auto expect_refused = [&](const std::string& bytes, const std::string& cause) {
    box.write(file, bytes);
    EXPECT_THAT(refusal(pipeline), AllOf(HasSubstr(file + cause), HasSubstr("--fresh")));
  };
  expect_refused("", " is damaged");
  expect_refused(whole.substr(0, whole.size() - 1), " is damaged");
  expect_refused(whole.substr(0, whole.size() - 1) + static_cast<char>(whole.back() ^ 1), " is damaged");
  expect_refused(box.read(sibling), " is damaged");
  expect_refused(std::string(whole).replace(whole.find(" 1 "), 3, " 2 "),
                 " has format 2, from a newer version");
  std::filesystem::remove(box / file);
  EXPECT_THAT(refusal(pipeline), HasSubstr(file + " is missing"));
  EXPECT_EQ(validate(pipeline.text(), {"--fresh"}).status, 0);

  box.write(file, whole);
  run(pipeline, {}, 3);
  EXPECT_EQ(output(), tallied(100, numbers_below(8)));
  EXPECT_EQ(buried(), numbers_below(8));
}

INSTANTIATE_TEST_SUITE_P(Each, ADamagedFile,
                         testing::Values(".manifest", ".state", ".output", ".letters", "directive.record"));

}  // namespace
}  // namespace gale::test
