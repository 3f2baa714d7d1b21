// A run that has no room left to write in.
#include "plugins/tallying.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// The folder `small` is a file system of 1 MiB, for what is started with `inside`.
class Scenario11AFullDisk : public Tallying, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    std::filesystem::create_directory(box / "small");
    holder_.emplace(box, Words{"unshare", "--map-root-user", "--mount", "sh", "-c",
                               "mount -t tmpfs -o size=1m small small && echo mounted && exec sleep 300"});
    ASSERT_TRUE(eventually([&] { return !holder_->is_running() || !holder_->out().empty(); }));
    if (!holder_->is_running()) GTEST_SKIP() << "no file system can be mounted here: " << holder_->err();
    inside.wrapper = {"nsenter", "--target", std::to_string(holder_->pid()), "--user",
                      "--mount", "--wd",     "--preserve-credentials"};
  }

  std::string shell_inside(const std::string& line) {
    return Program(box, {"sh", "-c", line}, inside).wait().out;
  }
  /// Leaves as many pages free as the parameter says, so that another write is the first to fail.
  void fill() {
    shell_inside("cat /dev/zero >small/ballast; truncate -s -" + std::to_string(4 * GetParam()) +
                 "K small/ballast");
  }

  Launch inside;

 private:
  std::optional<Program> holder_;
};

TEST_P(Scenario11AFullDisk, UnderTheDataDirectoryStopsTheRunUntilThereIsRoom) {
  const Pipeline pipeline{.steps = "count: 5000, wait_at: 500"};
  const Words config{"--data-dir=small/data", "workers=2"};
  start(pipeline, config, inside);
  await([&] { return occurrences(box.read("out"), "\n") == 500; });
  const std::string committed = box.read("out");
  fill();
  tell("go");
  finish(1);
  EXPECT_THAT(result.err, testing::ContainsRegex("small/data/trial/.*: No space left on device"));
  EXPECT_THAT(result.err, HasSubstr("the next run resumes it"));

  start(pipeline, config, inside);
  result = gale->wait();
  EXPECT_THAT(result.status, testing::AnyOf(1, 2)) << "by whether there was room to start";
  EXPECT_THAT(result.err, HasSubstr("No space left on device"));

  shell_inside("rm small/ballast");
  start(pipeline, config, inside);
  finish();
  EXPECT_THAT(box.read("out"), StartsWith(committed));
  EXPECT_EQ(output(), tallied(5000));
}

TEST_P(Scenario11AFullDisk, UnderTheOutputTearsNoRecordAndLosesNone) {
  const Pipeline pipeline{.steps = "count: 5000, wait_at: 500, per_epoch: 250",
                          .sink = "options: {path: small/out, format: lines}"};
  start(pipeline, {}, inside);
  await_safe(500);
  fill();
  tell("go");
  await([&] { return occurrences(gale->err(), "No space left on device") > 0; });
  EXPECT_THAT(gale->err(), HasSubstr("small/out"));
  const std::string committed = shell_inside("cat small/out");
  EXPECT_THAT(committed, testing::EndsWith("\n"));

  shell_inside("rm small/ballast");
  finish();
  shell_inside("cp small/out out");
  EXPECT_THAT(box.read("out"), StartsWith(committed));
  EXPECT_EQ(output(), tallied(5000));
}

INSTANTIATE_TEST_SUITE_P(FreePages, Scenario11AFullDisk, testing::Values(0, 1, 3, 6),
                         testing::PrintToStringParamName());

/// It takes the same paths as a full disk, and needs no right to mount.
class Scenario11ALimitOnFileSize : public Tallying {
 protected:
  void start_limited(const Words& config) {
    stop_halfway(pipeline);
    committed_ = box.read("out");
    start(pipeline, config, {.wrapper = {"prlimit", "--fsize=30000"}});
  }
  void expect_exact_resume() {
    run(pipeline);
    EXPECT_THAT(box.read("out"), StartsWith(committed_));
    EXPECT_EQ(output(), tallied(9000));
  }

  Pipeline pipeline{.steps = "count: 9000, wait_at: 500"};

 private:
  std::string committed_;
};

TEST_F(Scenario11ALimitOnFileSize, StopsTheRunAtACheckpointFile) {
  start_limited({"checkpoint.interval.ms=60000"});
  finish(1);
  EXPECT_THAT(result.err, testing::ContainsRegex("a checkpoint failed: cannot write .*: File too large"));
  expect_exact_resume();
}

TEST_F(Scenario11ALimitOnFileSize, ThatLeavesNoRoomToStartExitsWith2) {
  stop_halfway(pipeline);
  // The log goes to a pipe, which has no size.
  start(pipeline, {},
        {.wrapper = {"bash", "-c", R"(set -o pipefail; prlimit --fsize=0 "$@" 2>&1 | cat)", "-"}});
  finish(2);
  EXPECT_THAT(result.out, HasSubstr("File too large"));
  expect_exact_resume();
}

TEST_F(Scenario11ALimitOnFileSize, HoldsUpTheOutput) {
  pipeline.steps += ", per_epoch: 500";
  start_limited({});
  await([&] { return occurrences(gale->err(), "out': File too large") > 0; });
  kill_gale();
  expect_exact_resume();
}

}  // namespace
}  // namespace gale::test
