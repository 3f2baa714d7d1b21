#include <csignal>

#include "shell_run.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

class ShellSpout : public ShellRun {
 public:
  void wire_spout(const std::string& arguments, const std::string& behaviour = "copy",
                  const std::string& config = "") {
    wire("plugin: shell, options: {" + script("spout.py, " + arguments) + "}",
         script("bolt.py, " + behaviour), config);
  }
};

TEST_F(ShellSpout, HearsEveryAckUnderItsOwnIdBeforeTheRunEnds) {
  for (const char* config : {"", "topology.acker.executors: 0", "topology.max.spout.pending: 1"}) {
    wire_spout(R"('[0, "0", null, [1.5], {"k": true}]')", "copy", config);
    const Result result = run();
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(result.out, "0\n0\nnull\n[1.5]\n{\"k\": true}\n");
    for (const char* id : {"0", R"("0")", "[1.5]", R"({"k": true})"}) {
      EXPECT_THAT(result.err, HasSubstr("heard ack " + std::string(id) + "."));
    }
    EXPECT_THAT(result.err, testing::Not(HasSubstr("heard ack null")));
  }
}

TEST_F(ShellSpout, HearsItsAcksUnderExactlyOnceToo) {
  box.write("t.yaml", "name: t\nspouts: [{id: in, plugin: shell, options: {" +
                          script("spout.py, '[7, 7.5]'") +
                          "}}]\nbolts: [{id: count, plugin: count, from: in}]\n");
  const Result result = run();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, testing::AllOf(HasSubstr("exactly-once"), HasSubstr("heard ack 7."),
                                         HasSubstr("heard ack 7.5.")));
}

TEST_F(ShellSpout, ResendsAfterFinishUntilTheAttemptsAreUsed) {
  wire_spout("'[7]'", "refuse", "topology.max.attempts: 3");
  const Result result = run();
  EXPECT_EQ(result.status, 3) << result.err;
  EXPECT_EQ(count("in", "emitted"), 3);
  EXPECT_THAT(result.err, HasSubstr("heard ack 7."));
  EXPECT_EQ(dead_letters(box, "t").at(0)["source"]["id"].integer(), 7);
}

TEST_F(ShellSpout, AChildThatDiesIsRestartedAndActivated) {
  wire_spout("'[1]', dies_once");
  const Result result = run();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(result.out, "1\n1\n");
  EXPECT_THAT(result.err, testing::ContainsRegex("heard activate.*restarting.*heard activate"));
}

TEST_F(ShellSpout, AChildThatKeepsDyingStopsTheRun) {
  wire_spout("'[1]', dies");
  const Result result = run();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("gave up after 9 restarts in a row"));
}

TEST_F(ShellSpout, AChildMayLeaveAfterFinish) {
  wire_spout("'[1, 2]', leaves");
  const Result result = run();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(result.out, "1\n2\n");
}

TEST_F(ShellSpout, ASignalDeactivatesTheChild) {
  wire_spout("'[1]', endless");
  Gale gale(box, {"run", "t.yaml"});
  ASSERT_TRUE(eventually([&] { return !gale.out().empty(); }));
  gale.signal(SIGTERM);
  const Result result = gale.wait();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr("heard ack 1."));
  EXPECT_THAT(result.err, HasSubstr("heard deactivate"));
}

}  // namespace
}  // namespace gale::test
