#include <csignal>

#include "shell_run.hpp"

namespace gale::test {
namespace {

class ShellExactlyOnce : public ShellRun {
 public:
  /// Writes source -> shell bolt -> count -> the file `out`.
  void counting(const std::string& source, const std::string& behaviour,
                const std::string& config = "") const {
    box.write("t.yaml",
              "name: t\nconfig: {topology.checkpoint.interval.ms: 10, " + config +
                  "}\nspouts:\n  - {id: in, " + source +
                  "}\nbolts:\n  - {id: child, plugin: shell, from: in, options: {" +
                  script("bolt.py, " + behaviour) +
                  "}}\n  - {id: count, plugin: count, from: child}"
                  "\n  - {id: out, plugin: file, from: count, options: {path: out, format: lines}}\n");
  }

  /// The last line for each key.
  [[nodiscard]] std::map<std::string, int> totals() const {
    std::map<std::string, int> all;
    for (const std::string& line : lines_of(box.read("out"))) {
      all[line.substr(0, line.find('\t'))] = std::stoi(line.substr(line.find('\t')));
    }
    return all;
  }

  void expect_totals(const Result& result, const std::map<std::string, int>& wanted) const {
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(totals(), wanted);
  }

  /// Kills the worker once a checkpoint has been published.
  [[nodiscard]] Result run_with_a_kill() const {
    Gale gale(box, {"run", "t.yaml"});
    EXPECT_TRUE(eventually([&] { return !box.read("out").empty(); }));
    for (const pid_t worker : gale.processes("gale-worker")) ::kill(worker, SIGKILL);
    return gale.wait();
  }
};

TEST_F(ShellExactlyOnce, AKillChangesNoTotal) {
  counting("plugin: generate, options: {values: [a, b], count: 2000, rate: 4000}", "copy");
  expect_totals(run_with_a_kill(), {{"a", 1000}, {"b", 1000}});
}

TEST_F(ShellExactlyOnce, ACheckpointWaitsForWhatIsEmittedAfterAnAck) {
  counting("plugin: generate, options: {values: [a], count: 4, rate: 3}", "ack_first");
  expect_totals(run_with_a_kill(), {{"a", 4}});
}

TEST_F(ShellExactlyOnce, AnAttemptThatFailsOrTimesOutLeavesNoTrace) {
  for (const char* behaviour : {"fail_first", "forget_first"}) {
    std::filesystem::remove(box / "out");
    counting("plugin: generate, options: {values: [a]}", behaviour,
             "topology.message.timeout.secs: 1, topology.subprocess.timeout.secs: 60");
    expect_totals(run(), {{"a", 1}});
  }
}

TEST_F(ShellExactlyOnce, AChildMayHoldInputsUntilATick) {
  counting("plugin: generate, options: {values: [a, b]}", "join_on_tick", "topology.tick.tuple.freq.secs: 1");
  expect_totals(run(), {{"a", 1}, {"b", 1}});
}

TEST_F(ShellExactlyOnce, AChildThatAccumulatesIsRefused) {
  counting("plugin: generate, options: {count: 1}", "copy");
  std::string topology = box.read("t.yaml");
  box.write("t.yaml", topology.insert(topology.find("command:"), "accumulates: true, "));
  const Result result = run();
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, testing::HasSubstr("own memory"));
}

TEST_F(ShellRun, AChildThatAccumulatesGetsAllInputAgainAfterAStop) {
  box.write("t.yaml", R"(
name: t
spouts: [{id: in, plugin: file, options: {path: log, follow: true}}]
bolts:
  - {id: child, plugin: shell, from: in, options: {accumulates: true, )" +
                          script("bolt.py, copy") + R"(}}
  - {id: out, plugin: file, from: child, options: {path: out, format: lines}}
)");
  box.write("log", "a\n");
  for (const char* output : {"a\n", "a\na\n"}) {
    Gale gale(box, {"run", "t.yaml"});
    EXPECT_TRUE(eventually([&] { return box.read("out") == output; }));
    gale.signal(SIGINT);
    EXPECT_EQ(gale.wait().status, 0);
  }
}

}  // namespace
}  // namespace gale::test
