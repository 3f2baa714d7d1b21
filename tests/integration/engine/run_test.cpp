// What `gale run` starts, stores, shows and exits with.
#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdlib>

#include "plugins/trial.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* endless_copy = R"(
spouts: [{id: in, plugin: generate, parallelism: 2, options: {rate: 1000}}]
bolts: [{id: out, plugin: file, from: in, options: *print}]
)";

class Running : public Trial {
 protected:
  void expect_ackers(const Words& config, std::size_t ackers, const std::string& guarantee) {
    start(endless_copy, config);
    await_lines(10);
    EXPECT_EQ(gale->processes("gale-worker").size(), 3);
    EXPECT_EQ(gale->processes("gale-acker").size(), ackers);
    gale->signal(SIGINT);
    finish();
    EXPECT_EQ(std::ssize(rows()), figure("in", "acked"));
    EXPECT_EQ(parse_json(box.read("summary.json"))["guarantee"].text(), guarantee);
    EXPECT_THAT(result.err, HasSubstr("Guarantee: " + guarantee));
  }
};

TEST_F(Running, EachWorkerHasAnAckerByDefault) { expect_ackers({"workers=3"}, 3, "at-least-once"); }
TEST_F(Running, WorkersCanShareAnAcker) {
  expect_ackers({"workers=3", "acker.executors=1"}, 1, "at-least-once");
}
TEST_F(Running, ZeroAckersStartsNone) {
  expect_ackers({"workers=3", "acker.executors=0"}, 0, "at-most-once");
}

TEST_F(Running, TheSummaryCountsEachComponent) {
  run(R"(
spouts: [{id: in, plugin: generate, parallelism: 2, options: {count: 100}}]
bolts:
  - {id: once, plugin: trouble, from: in, options: {does: throw, on: [1, 2, 3], times: 1}}
  - {id: never, plugin: trouble, from: once, options: {does: reject, on: [50]}}
  - {id: twice, plugin: relay, from: never, parallelism: 3, options: {copies: 2}}
)",
      {"workers=2"}, 3);
  const Data summary = parse_json(box.read("summary.json"));
  const auto expect = [&](const char* component, int emitted, int executed, int acked, int failed, int dead) {
    EXPECT_EQ(summary["components"][component], Data::map({{"emitted", emitted},
                                                           {"executed", executed},
                                                           {"acked", acked},
                                                           {"failed", failed},
                                                           {"dead_lettered", dead}}))
        << component << " in " << box.read("summary.json");
  };
  expect("in", 103, 0, 100, 3, 0);
  expect("once", 100, 103, 100, 3, 0);
  expect("never", 99, 100, 99, 1, 1);
  expect("twice", 198, 99, 99, 0, 0);
  EXPECT_THAT(lines_of(result.err).back(), HasSubstr("4 failures, 1 dead letter"));
}

TEST_F(Running, AFatalErrorExitsWith1AndNamesTheTask) {
  run(R"(
spouts: [{id: in, plugin: generate}]
bolts: [{id: bad, plugin: trouble, from: in, options: {does: fatal, on: [500], message: wrong password}}]
)",
      {"workers=2"}, 1);
  EXPECT_THAT(result.err, HasSubstr("bad[1]: wrong password"));
}

TEST_F(Running, ABadTopologyExitsWith2AndStoresNothing) {
  run("spouts: [{id: in, plugin: generat}]", {}, 2);
  EXPECT_THAT(result.err, HasSubstr("trial.yaml:3"));
  EXPECT_FALSE(std::filesystem::exists(box / ".gale"));
}

TEST_F(Running, ATaskThatCannotStartExitsWith2AndNothingFlows) {
  run(R"(
spouts: [{id: in, plugin: generate}, {id: lost, plugin: file, options: {path: missing.txt}}]
bolts: [{id: out, plugin: file, from: [in, lost], options: *print}]
)",
      {"workers=2"}, 2);
  EXPECT_THAT(result.err, HasSubstr("missing.txt"));
  EXPECT_EQ(result.out, "");
}

// Eight bytes are what an eventfd would take, had one of the worker's been given that descriptor.
TEST_F(Running, AClosedStandardOutputFailsTheRun) {
  box.write("t.yaml", R"(
name: t
spouts: [{id: in, plugin: generate, options: {values: [1234567]}}]
bolts: [{id: out, plugin: file, from: in, options: {path: '-', format: lines}}]
)");
  result = run_shell(box, R"(exec "$GALE" run t.yaml >&-)");
  EXPECT_THAT(result.status, testing::AnyOf(1, 2));
  EXPECT_THAT(result.err, HasSubstr("Bad file descriptor"));
}

TEST_F(Running, OnlyNewDeadLettersExitWith3) {
  const std::string rejecting = R"(
bolts: [{id: bad, plugin: trouble, from: in, options: {does: reject, on: [5]}}]
spouts: [{id: in, plugin: generate, options: {count: )";
  run(rejecting + "6}}]", {}, 3);
  run(rejecting + "5}}]", {}, 0);
  EXPECT_EQ(letters().size(), 1);
}

TEST_F(Running, ASecondRunOfOneNameIsRefusedWhileTheFirstGoesOn) {
  start(endless_copy);
  await_lines(1);
  const Result second = run_gale(box, {"run", "trial.yaml"});
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("'trial' is already running"));
  EXPECT_EQ(second.out, "");
  await_lines(lines_of(gale->out()).size() + 10);
  gale->signal(SIGINT);
  finish();
  expect_untroubled();
}

constexpr const char* leaky = R"(
spouts: [{id: in, plugin: generate, options: {rate: 1000}}]
bolts:
  - {id: bad, plugin: trouble, from: in, options: {does: throw, on: [0], message: 'key ${secret:KEY} refused'}}
)";

TEST_F(Running, ASecretReachesThePluginButNoLogOrStoredFile) {
  box.write("secrets/KEY", "hunter2-swordfish\n");
  start(leaky, {"max.attempts=2"}, {.environment = {"GALE_SECRETS_DIR=secrets", "GALE_DEBUG=1"}});
  await([&] { return !journal().empty() && !letters().empty(); });
  EXPECT_EQ(run_shell(box, "grep -rl swordfish .gale").out, "");
  EXPECT_NE(run_shell(box, "grep -rl KEY .gale").out, "");
  gale->signal(SIGINT);
  finish();
  EXPECT_EQ(journal("tried").at(0).text, "key hunter2-swordfish refused");
  EXPECT_THAT(std::string(letters().at(0)["reason"].text()), testing::ContainsRegex("key .* refused"));
  EXPECT_THAT(result.err, testing::ContainsRegex("key .* refused"));
  EXPECT_THAT(result.err + result.out + box.read("summary.json"), Not(HasSubstr("swordfish")));
}

TEST_F(Running, AMissingSecretExitsWith2AndIsNamed) {
  start(leaky, {}, {.environment = {"GALE_SECRETS_DIR=secrets"}});
  finish(2);
  EXPECT_THAT(result.err, HasSubstr("KEY"));
}

TEST_F(Running, TheDataDirectoryIsForItsOwnerWhateverTheUmask) {
  const mode_t previous = ::umask(0);
  start(R"(
spouts: [{id: in, plugin: generate, options: {rate: 1000}}]
bolts: [{id: bad, plugin: trouble, from: in, options: {does: reject, on: [0]}}]
)");
  ::umask(previous);
  await([&] { return !journal().empty() && !letters().empty(); });
  const Result open = run_shell(box, "find .gale -perm /077");
  EXPECT_EQ(open.out + open.err, "");
  gale->signal(SIGINT);
  finish();
}

TEST_F(Running, ATerminalGetsAProgressLineAndAFileGetsNone) {
  const os::Descriptor terminal = os::open_file("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK);
  os::check(::unlockpt(terminal.get()), "unlockpt");
  const os::Descriptor errors = os::open_file(::ptsname(terminal.get()), O_WRONLY | O_NOCTTY);
  start(endless_copy);
  await_lines(1);
  Gale watched(box, {"run", "trial.yaml", "--data-dir", "other"}, {.errors = errors.get()});
  std::string shown;
  await([&] {
    std::array<char, 4096> bytes{};
    shown.append(bytes.data(), std::max<ssize_t>(::read(terminal.get(), bytes.data(), bytes.size()), 0));
    return occurrences(shown, "/s") > 0 && occurrences(shown, "trial running") > 0;
  });
  EXPECT_THAT(shown, testing::ContainsRegex("trial running [0-9]+s: [0-9.k]+ acked, [0-9.k]+/s"));
  watched.signal(SIGINT);
  gale->signal(SIGINT);
  EXPECT_EQ(watched.wait().status, 0);
  finish();
  EXPECT_EQ(result.err.find_first_of("\r\033"), std::string::npos) << result.err;
  EXPECT_THAT(result.err, Not(HasSubstr("trial running")));
}

}  // namespace
}  // namespace gale::test
