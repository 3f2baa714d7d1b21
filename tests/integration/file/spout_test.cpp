#include <fcntl.h>

#include <csignal>

#include "copying.hpp"

namespace gale::test {
namespace {

class FileSpout : public Copying {};

TEST_F(FileSpout, ACopyOfLinesEqualsItsSource) {
  const std::string text = "one\n\n  \ttwo \\ \"é\"\n" + numbered_lines(50000, 20);
  box.write("a[1].txt", text);
  box.write("a1.txt", "what the name matches as a glob\n");
  reading("path: 'a[1].txt'", "lines");
  EXPECT_TRUE(run() == text);
}

TEST_F(FileSpout, ReadsTypedCsvAsASpreadsheetSavedIt) {
  box.write("in.csv",
            "Ums\xE4tze\r\n\r\nName;Total;Paid;Day\r\n\"M\xFCller\r\nKG\";1.234,5;TRUE;02.01.1970\r\n");
  reading(
      "path: in.csv, format: csv, encoding: windows-1252, fields: {name: string, total: float, paid: bool, "
      "day: time}");
  EXPECT_EQ(run(), R"({"name":"Müller\r\nKG","total":1234.5,"paid":true,"day":86400000})"
                   "\n");
}

TEST_F(FileSpout, OptionsSettleAmbiguousValues) {
  box.write("in.csv", "n;t\n1,250;02/01/1970\n");
  reading("path: in.csv, format: csv, fields: {n: float, t: time}, decimal: ',', time_format: '%d/%m/%Y'");
  EXPECT_EQ(run(), "{\"n\":1.25,\"t\":86400000}\n");
}

TEST_F(FileSpout, AGlobIsReadInOrderWithMetadata) {
  shell(R"(mkdir in in/folder; echo '{"n":3}' | gzip >in/b.gz; printf '{"n":1}\n{"n":2.0}' >in/a)");
  reading("path: 'in/*', format: jsonl, fields: [n], metadata: true", "csv");
  EXPECT_EQ(run(), "n,file,offset\n1,in/a,0\n2.0,in/a,8\n3,in/b.gz,0\n");
}

TEST_F(FileSpout, TasksInSeveralWorkersShareTheFiles) {
  const std::string text = numbered_lines(60000, 92);
  box.write("in/large", text.substr(0, 5000000));
  box.write("in/packed", text.substr(5000000));
  shell("gzip in/packed");
  topology("plugin: file, parallelism: 3, options: {path: 'in/*'}", "options: {path: out, format: lines}",
           "topology.workers: 2");
  run();
  EXPECT_TRUE(sorted_lines_of(box.read("out")) == lines_of(text));
}

TEST_F(FileSpout, StandardInputMayBeAPipeAFileOrNothing) {
  box.write("in", "a\nb");
  topology("plugin: file, parallelism: 2, options: {path: '-'}", "options: {path: '-', format: lines}",
           "topology.workers: 2");
  EXPECT_EQ(shell("gzip <in | \"$GALE\" run t.yaml"), "a\nb\n");
  EXPECT_EQ(shell("\"$GALE\" run t.yaml <in"), "a\nb\n");
  EXPECT_EQ(run(), "");
}

TEST_F(FileSpout, ANamedPipeThatLosesItsWriterWithItsReaderStopsTheRun) {
  shell("mkfifo pipe");
  reading("path: pipe", "lines");
  EXPECT_EQ(shell("echo a >pipe & \"$GALE\" run t.yaml"), "a\n");

  Gale gale(box, run_words);
  os::Descriptor writer = os::open_file(box / "pipe", O_WRONLY);
  ASSERT_EQ(::write(writer.get(), "a\n", 2), 2);
  ASSERT_TRUE(eventually([&] { return gale.out() == "a\n"; }));
  const pid_t worker = gale.processes("gale-worker").at(0);
  // Halted first, or it would see the pipe's end.
  ::kill(worker, SIGSTOP);
  ASSERT_TRUE(eventually([&] {
    return run_shell(box, "! grep -L '^State:.T' /proc/" + std::to_string(worker) + "/task/*/status | grep .")
               .status == 0;
  }));
  writer = {};
  ::kill(worker, SIGKILL);
  const Result result = gale.wait();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("input may be lost"));
}

TEST_F(FileSpout, UnreadableRecordsAreDeadLettersWithTheirPlace) {
  box.write("in",
            "{\"n\":1}\n{\"n\":\n{\"n\":\"x\"}\n\xFF\n\"" + std::string(17U << 20U, 'x') + "\"\n{\"n\":2}\n");
  reading("path: in, format: jsonl, fields: {n: int}", "lines");
  EXPECT_EQ(run(3), "1\n2\n");
  EXPECT_THAT(letters(), ElementsAre(letter(R"({"file":"in","line":2})", "not valid JSON"),
                                     letter(R"({"file":"in","line":3})", "is not an integer"),
                                     letter(R"({"file":"in","line":4})", "UTF-8"),
                                     letter(R"({"file":"in","line":5})", "16 MiB")));
}

TEST_F(FileSpout, ALineThatOnlyJustDoesNotFitATupleIsADeadLetterToo) {
  box.write("in", "a\n" + std::string(GALE_MAX_TUPLE_BYTES, 'x') + "\nb\n");
  reading("path: in", "lines");
  EXPECT_EQ(run(3), "a\nb\n");
  EXPECT_THAT(letters(), ElementsAre(letter(R"({"file":"in","line":2})", "16 MiB")));
}

TEST_F(FileSpout, ADeadLetterDownstreamNamesItsLine) {
  box.write("in", "{\"text\":\"a\"}\n\n{\"text\":5}\n");
  box.write("t.yaml", R"(
name: t
spouts: [{id: in, plugin: file, options: {path: in, format: jsonl, fields: [text]}}]
bolts: [{id: split, plugin: split, from: in}]
)");
  run(3);
  EXPECT_THAT(letters(), ElementsAre(letter(R"({"file":"in","line":3})", "expected string")));
}

TEST_F(FileSpout, MistakesAreNamedAndNothingIsRun) {
  box.write("folder/in", "");
  for (const auto& [options, cause] : std::vector<std::pair<std::string, std::string>>{
           {"path: absent", "'absent': No such file"},
           {"path: '*.log'", "no file matches '*.log'"},
           {"path: folder", "'folder/*'"},
           {"path: folder/in, encoding: klingon", "unknown encoding 'klingon'"},
           {"path: folder/in, fields: [a, b]", "set `format`"},
           {"path: folder/in, format: csv, fields: {a: integer}", "unknown type"},
           {"path: folder/in, format: csv, fields: [file], metadata: true", "`metadata` adds"},
       }) {
    reading(options);
    run(2);
    EXPECT_THAT(last.err, HasSubstr(cause));
  }
}

TEST_F(FileSpout, AHeaderThatLacksAFieldStopsTheRun) {
  box.write("in.csv", "a,b\n1,2\n");
  reading("path: in.csv, format: csv, fields: [a, c]");
  run(1);
  EXPECT_THAT(last.err, HasSubstr("in.csv: no header row holds all of `fields`: line 1 lacks 'c'"));
}

TEST_F(FileSpout, FollowsALogThroughRotationAndTruncation) {
  reading("path: log, follow: true", "lines");
  Gale gale(box, run_words);
  const auto shows = [&](const std::string& text) { return eventually([&] { return gale.out() == text; }); };
  ASSERT_TRUE(eventually([&] { return gale.err().find("waiting for 'log'") != std::string::npos; }));
  box.append("log", "a\nb");
  ASSERT_TRUE(shows("a\n"));
  shell("echo c >>log; mv log log.1; echo second >log");
  ASSERT_TRUE(shows("a\nbc\nsecond\n"));
  shell("echo d >log");
  ASSERT_TRUE(shows("a\nbc\nsecond\nd\n"));
  gale.signal(SIGTERM);
  EXPECT_EQ(gale.wait().status, 0);
}

}  // namespace
}  // namespace gale::test
