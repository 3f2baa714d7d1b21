#include <csignal>
#include <set>

#include "resuming.hpp"

namespace gale::test {
namespace {

class FileBolt : public Resuming {};

constexpr const char* from_file = "plugin: file, options: {path: in}";

TEST_F(FileBolt, CreatesFoldersAppendsAndWritesOneHeader) {
  topology("plugin: generate, options: {fields: [a, b], values: [['=x', -1]], count: 50}",
           "parallelism: 4, options: {path: new/folder/out.csv, format: csv}", "topology.workers: 2");
  run();
  run();
  Words expected(101, "'=x,-1");
  expected.front() = "a,b";
  EXPECT_EQ(lines_of(box.read("new/folder/out.csv")), expected);
  EXPECT_EQ(shell("ls -A new/folder"), "out.csv\n");
}

TEST_F(FileBolt, RefusesAFileWithAnotherHeader) {
  box.write("out.csv", "other\n1");
  topology("plugin: generate, options: {count: 1}", "options: {path: out.csv, format: csv}");
  run(2);
  EXPECT_THAT(last.err, HasSubstr("has the header 'other'"));
  EXPECT_EQ(box.read("out.csv"), "other\n1");
}

TEST_F(FileBolt, WorkersDoNotInterleaveInAFileOrAPipe) {
  const std::string text = numbered_lines(300, 20000);
  box.write("in", text);
  topology(from_file, "parallelism: 4, options: {path: '${to}', format: csv}", "topology.workers: 2");
  for (const char* command : {"--set to=out && cat out", "--set to=-", "--set to=- | cat"}) {
    const std::string out = shell(std::string("\"$GALE\" run t.yaml ") + command);
    ASSERT_TRUE(out.starts_with("line\n")) << command;
    EXPECT_TRUE(sorted_lines_of(out.substr(5)) == lines_of(text)) << command;
  }
}

TEST_F(FileBolt, AReaderThatPausesPastTheTimeoutGetsEachRecordOnce) {
  const std::string text = numbered_lines(50000, 20);
  box.write("in", text);
  topology(from_file, "options: {path: '-', format: lines}", "topology.message.timeout.secs: 1");
  // The pause is the behaviour under test.
  EXPECT_TRUE(shell("\"$GALE\" run t.yaml | { head -c 1; sleep 3; cat; }") == text);
}

TEST_F(FileBolt, AClosedPipeStopsTheRun) {
  topology("plugin: generate", "options: {path: '-', format: lines}");
  EXPECT_EQ(shell("{ \"$GALE\" run t.yaml; echo $? >status; } | head -n 2"), "0\n1\n");
  EXPECT_EQ(box.read("status"), "1\n");
  EXPECT_THAT(last.err, HasSubstr("Broken pipe"));
}

TEST_F(FileBolt, AFullDiskPausesTheRunUntilThereIsRoom) {
  box.write("in", "a\nb\n");
  shell("ln -s /dev/full out");
  topology(from_file, "options: {path: out, format: lines}");
  Gale gale(box, run_words);
  ASSERT_TRUE(eventually([&] { return gale.err().find("No space left") != std::string::npos; }));
  shell("rm out");
  EXPECT_EQ(gale.wait().status, 0);
  EXPECT_EQ(box.read("out"), "a\nb\n");
}

TEST_F(FileBolt, AWorkerKilledInMidWriteLeavesNoTornRecord) {
  box.write("in", "");
  box.write("out", "the user's own");
  topology("plugin: file, options: {path: in, follow: true}", "options: {path: out, format: lines}");
  Gale gale(box, run_words, with_failure_points());
  ASSERT_TRUE(eventually([&] { return box.read("out").ends_with('\n'); }));
  arm("write-begun");
  const std::string text = numbered_lines(100, 1000);
  box.append("in", text);
  // No signal can halt a process within a write, so the test adds the part that it would have written.
  ASSERT_TRUE(eventually([&] { return !box.read("points/write-begun.reached").empty(); }));
  box.append("out", text.substr(0, 500));
  kill_at("write-begun");
  ASSERT_TRUE(eventually([&] { return box.read("out").ends_with(lines_of(text).back() + "\n"); }));
  gale.signal(SIGTERM);
  EXPECT_EQ(gale.wait().status, 0);

  const Words written = lines_of(box.read("out"));
  const Words wanted = lines_of(text + "the user's own\n");
  EXPECT_TRUE(std::set(written.begin(), written.end()) == std::set(wanted.begin(), wanted.end()));
}

TEST_F(FileBolt, PassesOnWhatItHasWritten) {
  box.write("t.yaml", R"(
name: t
spouts: [{id: in, plugin: generate, options: {values: [a, b]}}]
bolts:
  - {id: first, plugin: file, from: in, options: {path: out, format: lines}}
  - {id: second, plugin: file, from: first, options: {path: out}}
)");
  run();
  EXPECT_THAT(lines_of(box.read("out")),
              testing::AnyOf(ElementsAre("a", "b", R"({"value":"a"})", R"({"value":"b"})"),
                             ElementsAre("a", R"({"value":"a"})", "b", R"({"value":"b"})")));
}

}  // namespace
}  // namespace gale::test
