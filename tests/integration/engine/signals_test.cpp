// Stopping a run. Trial::finish also checks that no process is left.
#include <csignal>

#include "plugins/trial.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

class Signals : public Trial {
 protected:
  /// Starts a spout that has no end and no rate, and waits for output.
  void start_behind(const std::string& bolt, const Words& config = {"workers=2"}) {
    std::filesystem::create_directories(box / "tmp");
    start(R"(
spouts: [{id: in, plugin: generate}]
bolts:
  - {id: out, plugin: file, from: middle, options: *print}
  - {id: middle, from: in, )" +
              bolt + "}",
          config, {.environment = {"TMPDIR=" + (box / "tmp").string()}});
    await_lines(20);
  }

  void expect_drained() {
    finish();
    expect_untroubled();
    EXPECT_THAT(result.err, HasSubstr("trial stopped after"));
    EXPECT_EQ(sorted_column(), numbers_below(figure("in", "emitted")));
    EXPECT_EQ(figure("in", "acked"), figure("in", "emitted"));
  }

  /// The addresses of the Unix sockets that the run's processes have bound.
  [[nodiscard]] Words bound_sockets() const {
    std::string folders;
    for (const pid_t process : gale->processes()) folders += " /proc/" + std::to_string(process) + "/fd";
    return lines_of(run_shell(box, "find" + folders + R"( -lname 'socket:*' -printf '%l\n' | tr -dc '0-9\n' |
                                    grep -wFf - /proc/net/unix | tr -s ' ' | cut -d' ' -f8 | grep .)")
                        .out);
  }
};

constexpr const char* steady_relay = "plugin: relay, options: {delay: 10us}";

class FirstSignal : public Signals, public testing::WithParamInterface<int> {};

TEST_P(FirstSignal, DrainsAndExitsWith0) {
  start_behind(steady_relay);
  gale->signal(GetParam());
  expect_drained();
}

TEST_P(FirstSignal, DrainsWhenSentToTheWholeProcessGroup) {
  start_behind(steady_relay);
  ASSERT_EQ(::killpg(gale->pid(), GetParam()), 0);
  expect_drained();
}

TEST_P(FirstSignal, DrainsUntrackedTuplesToo) {
  start_behind(steady_relay, {"workers=2", "acker.executors=0"});
  gale->signal(GetParam());
  expect_drained();
}

INSTANTIATE_TEST_SUITE_P(Each, FirstSignal, testing::Values(SIGINT, SIGTERM),
                         [](const auto& signal) { return os::signal_name(signal.param); });

class StoppingBehindA10msBolt : public Signals, public testing::WithParamInterface<int> {};

// A queue should hold about a tenth of a second of work, which is ten tuples here.
TEST_P(StoppingBehindA10msBolt, IsQuickBecauseLittleIsQueued) {
  const int hops = GetParam();
  std::string topology = "spouts: [{id: in, plugin: generate}]\nbolts:\n";
  std::string last = "in";
  for (int hop = 0; hop < hops; ++hop) {
    const std::string from = std::exchange(last, "fast" + std::to_string(hop));
    topology.append("  - {plugin: relay, id: ").append(last).append(", from: ").append(from).append("}\n");
  }
  start(topology + "  - {id: out, plugin: file, from: slow, options: *print}\n" +
            "  - {id: slow, plugin: relay, options: {delay: 10ms}, from: " + last + "}",
        {"workers=2"});
  await_lines(100);
  gale->signal(SIGINT);
  ASSERT_TRUE(eventually([&] { return occurrences(gale->err(), "stopping") > 0; }));
  const std::int64_t done = std::ssize(lines_of(gale->out()));
  box.write("hurry", "");
  expect_drained();
  EXPECT_LT(figure("in", "emitted") - done, 100 * (hops + 1));
}

INSTANTIATE_TEST_SUITE_P(FastBoltsBetween, StoppingBehindA10msBolt, testing::Values(0, 6),
                         testing::PrintToStringParamName());

TEST_F(Signals, ASecondStopsARunThatCannotDrain) {
  start_behind("plugin: trouble, options: {does: unavailable, on: [100]}");
  await([&] { return !journal("tried").empty(); });
  gale->signal(SIGTERM);
  await([&] { return occurrences(gale->err(), "stopping") > 0; });
  stop_at_once();
  EXPECT_THAT(result.err, HasSubstr("a second signal"));
}

TEST_F(Signals, OneToTheGroupWhileWorkersStartStopsCleanly) {
  start("spouts: [{id: in, plugin: generate, parallelism: 12}]", {"workers=12"});
  await([&] { return occurrences(gale->err(), "Guarantee") > 0 && gale->processes().size() > 3; });
  ASSERT_EQ(::killpg(gale->pid(), SIGTERM), 0);
  finish();
  expect_untroubled();
  EXPECT_EQ(figure("in", "acked"), figure("in", "emitted"));
}

TEST_F(Signals, KillingGaleLeavesNoProcessOrSocketFileAndFreesTheName) {
  start_behind("plugin: trouble, options: {does: hang, on: [1000]}");
  await([&] { return !journal("tried").empty(); });
  ASSERT_EQ(gale->processes().size(), 5);
  const Words sockets = bound_sockets();
  EXPECT_GE(sockets.size(), 5);
  for (const std::string& address : sockets) EXPECT_TRUE(address.starts_with('@')) << address << " is a file";
  gale->signal(SIGKILL);
  finish(128 + SIGKILL);
  EXPECT_TRUE(std::filesystem::is_empty(box / "tmp"));
  run("spouts: [{id: in, plugin: generate, options: {count: 1}}]");
}

}  // namespace
}  // namespace gale::test
