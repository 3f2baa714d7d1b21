#include "resuming.hpp"

namespace gale::test {
namespace {

class FileResume : public Resuming {
 protected:
  /// Kills the run while it publishes its first checkpoint.
  void run_until(const std::string& point, int input = -1) {
    arm(point);
    Gale gale(box, run_words, with_failure_points(input));
    kill_at(point, &gale);
    gale.wait();
  }
};

TEST_F(FileResume, ACopyIsIdenticalWhereverAPublishIsKilled) {
  const std::string text = "line\n" + numbered_lines(200000, 20);
  box.write("in", text);
  topology("plugin: file, options: {path: in, format: csv, fields: [line]}",
           "options: {path: to/out, format: csv}", exactly_once);
  for (const char* point : {"publish-begun", "publish-written", "publish-synced"}) {
    run_until(point);
    run();
    EXPECT_TRUE(box.read("to/out") == text) << point;
    EXPECT_EQ(shell("ls -A to; rm to/out"), "out\n");

    arm(point);
    Gale gale(box, run_words, with_failure_points());
    kill_at(point);
    EXPECT_EQ(gale.wait().status, 0);
    EXPECT_TRUE(box.read("to/out") == text) << point;
    shell("rm to/out");
  }
}

TEST_F(FileResume, RescalingWithAPublishPendingCopiesEachLineOnce) {
  const std::string text = numbered_lines(400000, 42);
  box.write("in/large", text.substr(0, 19000000));
  box.write("in/packed", text.substr(19000000));
  shell("gzip in/packed");
  for (const std::string tasks : {"4", "7", "1", "3"}) {
    topology("plugin: file, options: {path: 'in/*'}, parallelism: " + tasks,
             to_out + (", parallelism: " + tasks), exactly_once + std::string(", topology.workers: 2"));
    if (tasks != "3") run_until("publish-begun");
  }
  run();
  EXPECT_TRUE(sorted_lines_of(box.read("out")) == lines_of(text));
}

TEST_F(FileResume, AReplacedInputIsRefusedUntilFresh) {
  box.write("in", "a\nb\n");
  box.write("t.yaml", R"(
name: t
config: {topology.guarantee: exactly-once, topology.checkpoint.interval.ms: 10}
spouts:
  - {id: in, plugin: file, options: {path: in}}
  - {id: unfinished, plugin: generate, options: {rate: 1, count: ${count:-1000}}}
bolts: [{id: out, plugin: file, from: in, options: {path: out, format: lines}}]
)");
  run_until("publish-written");
  box.write("in", "c\nd\ne\n");
  run(2);
  EXPECT_THAT(last.err, testing::AllOf(HasSubstr("'in' has been changed"), HasSubstr("--fresh")));
  EXPECT_EQ(shell("rm out; \"$GALE\" run t.yaml --fresh --set count=0 && cat out"), "c\nd\ne\n");
}

TEST_F(FileResume, StandardInputThatIsAFileIsResumedAsThatFile) {
  const std::string text = numbered_lines(200000, 20);
  box.write("in", text);
  topology("plugin: file, options: {path: '-'}", to_out, exactly_once);
  run_until("publish-written", os::open_file(box / "in", O_RDONLY).get());
  shell("\"$GALE\" run t.yaml <in");
  EXPECT_TRUE(box.read("out") == text);
  EXPECT_EQ(shell("rm out; echo a >>out; printf 'b\\nc\\n' >in; { read -r skipped; \"$GALE\" run t.yaml; } "
                  "<in; cat out"),
            "a\nc\n");
}

TEST_F(FileResume, ATailGoesOnAcrossARotationWhileItWasDown) {
  for (const char* guarantee : {at_least_once, exactly_once}) {
    shell("rm -rf .gale out log*; printf 'a\\nb' >log");
    topology("plugin: file, options: {path: log, follow: true, format: lines}", to_out, guarantee);
    Gale first(box, run_words);
    ASSERT_TRUE(shows("a\n"));
    interrupt(first);
    shell("echo c >>log; mv log log.1; echo d >log");
    Gale second(box, run_words);
    ASSERT_TRUE(shows("a\nbc\nd\n"));
    interrupt(second);
  }
}

TEST_F(FileResume, AResumeWarnsOfAnOutputThatLacksWhatWasWritten) {
  for (const char* guarantee : {at_least_once, exactly_once}) {
    shell("rm -rf .gale out; echo a >log");
    topology("plugin: file, options: {path: log, follow: true}", to_out + std::string(", parallelism: 2"),
             guarantee);
    const auto warnings_until = [&](const std::string& output) {
      Gale gale(box, run_words);
      EXPECT_TRUE(shows(output));
      gale.signal(SIGINT);
      return std::ranges::count_if(lines_of(gale.wait().err), [](const std::string& line) {
        return line.ends_with("the earlier output is not in it; --fresh writes it all again");
      });
    };
    EXPECT_EQ(warnings_until("a\n"), 0) << guarantee;
    shell("echo b >>log");
    EXPECT_EQ(warnings_until("a\nb\n"), 0) << guarantee;
    shell("echo c >>log; rm out");
    EXPECT_EQ(warnings_until("c\n"), 1) << guarantee;
    shell("echo d >>log; : >out");
    EXPECT_EQ(warnings_until("d\n"), 1) << guarantee;
  }
}

TEST_F(FileResume, AResumeSaysThatStandardOutputIsNotRepeated) {
  box.write("t.yaml", R"(
name: t
spouts: [{id: in, plugin: file, options: {path: log, follow: true}}]
bolts:
  - {id: shown, plugin: file, from: in, options: {path: '-'}}
  - {id: out, plugin: file, from: shown, options: {path: out, format: lines}}
)");
  for (const std::string text : {"a\n", "a\nb\n"}) {
    box.write("log", text);
    Gale gale(box, run_words);
    ASSERT_TRUE(shows(text));
    gale.signal(SIGINT);
    EXPECT_EQ(gale.wait().err.find("not repeated on standard output") == std::string::npos, text == "a\n");
  }
}

TEST_F(FileResume, AKilledWorkerLosesAndRepeatsNothingOfStandardInput) {
  topology("plugin: file, options: {path: '-'}", to_out, exactly_once);
  Pipe pipe;
  Gale gale(box, run_words, with_failure_points(pipe.from.get()));
  std::string sent;
  for (const std::string point : {"input-spooled", "publish-begun", "publish-written"}) {
    arm(point);
    pipe.send(point + "\n");
    kill_at(point);
    ASSERT_TRUE(shows(sent += point + "\n"));
  }
  pipe.to = {};
  EXPECT_EQ(gale.wait().status, 0);
  EXPECT_EQ(box.read("out"), sent);
}

TEST_F(FileResume, ANewPipeMayRepeatTheOldOneOrGoOnFromIt) {
  topology("plugin: file, options: {path: '-'}", to_out, exactly_once);
  for (const auto& [again, copied] : {std::pair{"a b c d", "a\nb\nc\nd\n"}, {"a e", "a\nb\nc\na\ne\n"}}) {
    const Pipe pipe;
    Gale gale(box, run_words, with_failure_points(pipe.from.get()));
    pipe.send("a\nb\n");
    ASSERT_TRUE(shows("a\nb\n"));
    arm("input-spooled");
    pipe.send("c\n");
    kill_at("input-spooled", &gale);
    gale.wait();
    EXPECT_EQ(shell(std::string("printf '%s\\n' ") + again + " | \"$GALE\" run t.yaml && cat out && rm out"),
              copied);
  }
}

TEST_F(FileResume, AFollowedNamedPipeOutlastsAWorker) {
  shell("mkfifo pipe");
  topology("plugin: file, options: {path: pipe, follow: true}", to_out, exactly_once);
  arm("input-spooled");
  Gale gale(box, run_words, with_failure_points());
  shell("echo a >pipe");
  kill_at("input-spooled");
  ASSERT_TRUE(shows("a\n"));
  shell("echo b >pipe");
  ASSERT_TRUE(shows("a\nb\n"));
  interrupt(gale);
}

TEST_F(FileResume, ExactlyOnceByNameNeedsAnOutputThatCanCommit) {
  shell("mkfifo pipe");
  for (const auto& [path, cause] : {std::pair{"pipe", "is a pipe or a device"}, {"'-'", "standard output"}}) {
    topology("plugin: generate, options: {count: 1}", std::string("options: {path: ") + path + "}",
             exactly_once);
    run(2);
    EXPECT_THAT(last.err, HasSubstr(cause));
  }
  topology("plugin: generate, options: {count: 1}", "options: {path: /dev/null}", exactly_once);
  run();
}

TEST_F(FileResume, StagedTuplesArePassedOn) {
  box.write("t.yaml", R"(
name: t
config: {topology.guarantee: exactly-once}
spouts: [{id: in, plugin: generate, options: {values: [a, b]}}]
bolts:
  - {id: first, plugin: file, from: in, options: {path: out, format: lines}}
  - {id: second, plugin: file, from: first, options: {path: out, format: lines}}
)");
  run();
  EXPECT_THAT(sorted_lines_of(box.read("out")), ElementsAre("a", "a", "b", "b"));
}

TEST_F(FileResume, GenerateGoesOnWithAnyNumberOfTasksButNotAnotherSeries) {
  const auto generate = [&](const std::string& options, int tasks) {
    topology("plugin: generate, options: {" + options + "}, parallelism: " + std::to_string(tasks), to_out,
             at_least_once);
  };
  for (const int tasks : {4, 7, 1}) {
    generate("start: 1000000, rate: 2000", tasks);
    const std::size_t before = box.read("out").size();
    Gale gale(box, run_words);
    ASSERT_TRUE(eventually([&] { return box.read("out").size() > before + 100; }));
    interrupt(gale);
  }
  generate("start: 5, count: 300000", 3);
  run(2);
  EXPECT_THAT(last.err, HasSubstr("`start` has changed"));
  generate("start: 1000000, count: 300000", 3);
  run();
  EXPECT_TRUE(sorted_lines_of(box.read("out")) == lines_of(numbered_lines(300000, 0)));
}

}  // namespace
}  // namespace gale::test
