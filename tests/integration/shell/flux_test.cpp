// A Flux file of multilang components, run as it is.
#include "integration/shell/shell_run.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

class FluxFile : public ShellRun {
 protected:
  FluxFile() {
    box.write("t.yaml", R"(---
name: "${topology.name}"
includes:
  - {resource: true, file: "/parts/bolts.yaml"}
  - {resource: false, file: "sink.yaml", override: false}
spouts:
  - id: "source"
    className: "org.apache.storm.flux.wrappers.spouts.FluxShellSpout"
    constructorArgs:
      - ["${interpreters[0]}", "spout.py", '["${word}"]']
      - ["line"]
streams:
  - name: "source --> child"
    from: "source"
    to: "child"
    grouping: {type: FIELDS, args: ["line"]}
)");
    box.write("parts/bolts.yaml", R"(
bolts:
  - id: "child"
    className: "org.apache.storm.flux.wrappers.bolts.FluxShellBolt"
    constructorArgs: [["python3", "bolt.py", "${way}"]]
    configMethods:
      - {name: "setDefaultStream", args: [["line"]]}
      - {name: "setNamedStream", args: ["side", ["remark"]]}
      - {name: "addComponentConfig", args: ["paths", ["a", "b"]]}
)");
    box.write("sink.yaml", R"(
bolts: [{id: out, plugin: file, options: {path: '-', format: lines}}]
streams:
  - {from: child, to: out, grouping: {type: SHUFFLE}}
  - {from: child, to: out, grouping: {type: DIRECT, streamId: side}}
)");
    box.write("dev.properties",
              "topology.name: flux\ninterpreters = [\"python3\", \"node\"]\nword=hello\nway=describe\n");
  }
};

TEST_F(FluxFile, RunsWithItsIncludesPropertiesStreamsAndConfig) {
  const Result result = run_gale(box, {"run", "t.yaml", "--filter", "dev.properties"});
  ASSERT_EQ(result.status, 0) << result.err;
  const std::vector<std::string> lines = lines_of(result.out);
  ASSERT_EQ(lines.size(), 3);
  const Data seen = parse_json(lines[0]);
  EXPECT_EQ(seen.items()[0]["paths"], Data::list({"a", "b"}));
  EXPECT_EQ(seen.items()[0]["topology.name"], "flux");
  EXPECT_EQ(seen.items()[2]["tuple"], Data::list({"hello"}));
  EXPECT_EQ(lines[2], "direct");
}

TEST_F(FluxFile, IsReplayedWithTheIncludesAndPropertiesThatItRanWith) {
  EXPECT_EQ(run_gale(box, {"run", "t.yaml", "--filter", "dev.properties", "--set", "way=refuse", "-c",
                           "topology.max.attempts=1"})
                .status,
            3);
  run_shell(box, "rm -r parts sink.yaml dev.properties");
  EXPECT_THAT(run_gale(box, {"dead-letters", "replay", "flux"}).err, HasSubstr("1 failed again"));
}

TEST_F(FluxFile, FindsAFileBesideItOrInTheWorkingFolderButNotInBoth) {
  const std::string validate =
      R"(mkdir -p elsewhere; cd elsewhere; "$GALE" validate ../t.yaml --filter ../dev.properties)";
  EXPECT_EQ(run_shell(box, validate).status, 0);
  EXPECT_THAT(run_shell(box, "cp sink.yaml elsewhere; " + validate).err,
              HasSubstr("t.yaml:5: sink.yaml is both in"));
  EXPECT_EQ(run_shell(box, "rm sink.yaml; " + validate).status, 0);
}

}  // namespace
}  // namespace gale::test
