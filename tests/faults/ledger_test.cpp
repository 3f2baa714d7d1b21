// Acks, checked against the probes' own journal: with every shape of tree, and with processes killed.
#include <csignal>
#include <random>
#include <set>

#include "faults/audited.hpp"

namespace gale::test {
namespace {

// In each of these, the leaves are acked from a thread of the bolt's own.
class Scenario1NoEarlyAckAndOneVerdict : public Audited, public testing::WithParamInterface<int> {
 protected:
  void expect_trees(const std::string& bolts, int leaves, std::size_t failures = 0) {
    run(ledger("{count: 1500}") + bolts, {"workers=" + std::to_string(GetParam()), "max.spout.pending=50"});
    const Audit found = audit(leaves);
    EXPECT_EQ(found.acked, numbers_below(1500));
    EXPECT_EQ(found.failures.size(), failures);
    EXPECT_THAT(found.unjudged, testing::IsEmpty());
  }
};

TEST_P(Scenario1NoEarlyAckAndOneVerdict, InADiamond) {
  expect_trees(R"(
bolts:
  - {id: left, plugin: relay, from: in, options: {copies: 2}}
  - {id: right, plugin: relay, from: in, parallelism: 2}
  - {id: leaf, plugin: witness, from: [left, right, in], parallelism: 2})",
               4);
}

TEST_P(Scenario1NoEarlyAckAndOneVerdict, WithRepeatedAnchorsThatShareRoots) {
  expect_trees(R"(
bolts:
  - {id: copy, plugin: relay, from: in, options: {copies: 2}}
  - {id: gather, plugin: gather, from: [copy, in], parallelism: 2, grouping: {type: fields, args: [token]}}
  - {id: leaf, plugin: witness, from: gather})",
               3);
}

TEST_P(Scenario1NoEarlyAckAndOneVerdict, WithAllToTasksThatShareExecutors) {
  expect_trees(R"(
bolts:
  - {id: spread, plugin: relay, from: in, grouping: all, parallelism: 1, numTasks: 2}
  - {id: leaf, plugin: witness, from: spread, grouping: all, parallelism: 2, numTasks: 4})",
               8);
}

TEST_P(Scenario1NoEarlyAckAndOneVerdict, WhenTwoBranchesOfOneTreeFail) {
  expect_trees(R"(
bolts:
  - {id: copy, plugin: relay, from: in, options: {copies: 2}}
  - {id: bad, plugin: trouble, from: copy, options: {does: throw, on: [0, 700, 701, 1499], times: 2}}
  - {id: leaf, plugin: witness, from: [bad, in], parallelism: 2})",
               3, 4);
}

TEST_P(Scenario1NoEarlyAckAndOneVerdict, WithNoSubscriber) { expect_trees("", 0); }

INSTANTIATE_TEST_SUITE_P(Workers, Scenario1NoEarlyAckAndOneVerdict, testing::Values(1, 3),
                         testing::PrintToStringParamName());

class Scenario3NoFalseAckAndNoHang : public Audited {
 protected:
  void start_endless() {
    start(ledger("{}") + R"(
bolts:
  - {id: spread, plugin: relay, from: in, grouping: all, parallelism: 2}
  - {id: gather, plugin: gather, from: spread, parallelism: 2}
  - {id: leaf, plugin: witness, from: [gather, in], parallelism: 2, options: {delay: 10ms}})",
          {"workers=3", "max.spout.pending=20", "max.attempts=1"});
    await_acks();
  }

  /// Waits until each spout task has had a new tuple acked.
  void await_acks() {
    const auto since = std::chrono::steady_clock::now().time_since_epoch();
    await([&] {
      std::set<std::int64_t> fresh;
      std::set<std::int64_t> tasks;
      for (const Entry& entry : journal()) {
        if (entry.event == "emit" && entry.time > since) fresh.insert(entry.token);
        if (entry.event == "ack" && fresh.contains(entry.token)) tasks.insert(entry.task);
      }
      return tasks.size() == 3;
    });
  }

  /// Only an emit whose spout was killed may go without a verdict. A token starts with its process.
  void stop_and_audit(const std::set<pid_t>& killed) {
    await_acks();
    gale->signal(SIGINT);
    finish();
    const Audit found = audit(3);
    for (const std::int64_t token : found.unjudged)
      ASSERT_TRUE(killed.contains(static_cast<pid_t>(token >> 40)));
    for (const Entry& failure : found.failures) ASSERT_THAT(failure.text, testing::StartsWith("lost with "));
    EXPECT_THAT(letters(), testing::IsEmpty()) << "a death used up an attempt";
  }
};

// The stopped worker keeps frames of the old incarnation, and goes on with them once the others are back.
TEST_F(Scenario3NoFalseAckAndNoHang, WhenASpoutAndItsAckerRestartWhileOldFramesAreDelayed) {
  start_endless();
  const pid_t delayed = process_of("worker 1");
  const pid_t spout = worker_with("in[3]");
  ASSERT_NE(delayed, spout);
  freeze(delayed);
  for (const char* acker : {"acker 0", "acker 1", "acker 2"}) kill_process(process_of(acker));
  kill_process(spout);
  await([&] { return worker_with("in[3]") != 0; });
  ASSERT_EQ(::kill(delayed, SIGCONT), 0);
  stop_and_audit({spout});
}

TEST_F(Scenario3NoFalseAckAndNoHang, WhenProcessesAreKilledAtRandomAlsoDuringRecovery) {
  start_endless();
  std::mt19937 random(3);
  std::set<pid_t> killed;
  for (int round = 0; round < 20; ++round) {
    const std::string node = (random() % 2 == 0 ? "worker " : "acker ") + std::to_string(round * 7 % 3);
    pid_t victim = 0;
    await([&] { return (victim = process_of(node)) != 0; });
    killed.insert(victim);
    kill_process(victim);
    if (random() % 4 == 0) await_acks();
  }
  stop_and_audit(killed);
}

}  // namespace
}  // namespace gale::test
