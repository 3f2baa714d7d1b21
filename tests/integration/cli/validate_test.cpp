#include "common.hpp"

namespace gale::test {
namespace {

TEST(Validate, ShowsWhatWouldRunAndTouchesNothing) {
  const Sandbox box;
  box.write("t.yaml", word_count);
  EXPECT_EQ(output(box, {"validate", "t.yaml", "--set", "input=absent.txt", "-c", "topology.workers=2",
                         "--summary", "s.json", "--data-dir", "data"}),
            R"(Topology 'words' is valid: 2 workers, 2 ackers, 6 executors, 8 tasks.

COMPONENT  KIND   PLUGIN  EXECUTORS  TASKS  INPUTS
lines      spout  file    1          1
split      bolt   split   2          2      lines (shuffle)
count      bolt   count   2          4      split (fields: word)
out        bolt   file    1          1      count (global)

WORKER  EXECUTORS  WITH TASKS
0       3          count[1-2], lines[5], split[7]
1       3          count[3-4], out[6], split[8]

Guarantee: exactly-once from end to end, because there is state in 'count'.
)");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(box.path()), {}), 1);
}

TEST(Validate, PrintsJsonWithNotesApart) {
  const Sandbox box;
  box.write("t.yaml", word_count);
  const Result result =
      run_gale(box, {"validate", "--json", "--set=input=-", "--set=output=-", "--set", "unused=1", "t.yaml"});
  EXPECT_THAT(result.err, HasSubstr("note: --set unused has no effect"));
  const Data plan = parse_json(result.out);
  EXPECT_EQ(plan["guarantee"].text(), "exactly-once");
  EXPECT_THAT(plan["weakened_by"].texts(), ElementsAre("out"));
  EXPECT_EQ(plan["tasks"].integer(), 8);
  EXPECT_THAT(plan["components"]["count"]["streams"]["default"].texts(), ElementsAre("word", "count"));
  EXPECT_EQ(plan["components"]["count"]["inputs"].items()[0]["grouping"].text(), "fields");
}

TEST(Validate, AndRunReportEveryErrorAndStartNothing) {
  const Sandbox box;
  box.write("t.yaml", R"(name: bad
config: {topology.wokers: 2}
spouts:
  - {id: lines, plugin: file, options: {path: in.txt, folow: true}}
bolts:
  - {id: split, plugin: split, from: lines}
  - {id: count, plugin: count, parallelism: 2, from: split, grouping: shuffle, options: {key: wrod}}
  - {id: out, plugin: flie, from: cuont}
)");
  const std::string errors = refusal(box, {"validate", "t.yaml"});
  EXPECT_THAT(lines_of(errors),
              ElementsAre("t.yaml:2: unknown config key 'topology.wokers'; did you mean 'topology.workers'?",
                          "t.yaml:4: plugin 'file' has no option 'folow'; did you mean 'follow'?",
                          AllOf(StartsWith("t.yaml:7: "), HasSubstr("did you mean 'word'?")),
                          AllOf(StartsWith("t.yaml:7: "), HasSubstr("one key to two tasks")),
                          "t.yaml:8: unknown bolt plugin 'flie'; did you mean 'file'?",
                          "t.yaml:8: unknown component 'cuont'; did you mean 'count'?"));
  EXPECT_EQ(refusal(box, {"run", "t.yaml"}), errors);
  EXPECT_FALSE(std::filesystem::exists(box / ".gale"));
}

TEST(Validate, StopsReadingAnEndlessFile) {
  EXPECT_THAT(refusal(Sandbox(), {"validate", "/dev/zero"}), HasSubstr("limit of 1 MiB"));
}

TEST(Parameters, ReachARunFromFlagsAndTheEnvironment) {
  const Sandbox box;
  box.write("t.yaml", R"(name: echo
spouts: [{id: values, plugin: generate, options: {values: [${first}, ${ENV-SECOND}], count: 2}}]
bolts: [{id: out, plugin: file, from: values, options: {path: ${output}, format: lines}}]
)");
  EXPECT_EQ(
      output(box, {"run", "t.yaml", "--set", "output=-", "--set", "first=old", "--set", "first=a=b, c}]"},
             {.environment = {"SECOND=# d"}}),
      "a=b, c}]\n# d\n");
}

}  // namespace
}  // namespace gale::test
