// Acks, checked against the probes' own journal: with every shape of tree, and with processes killed.
#include <csignal>
#include <random>
#include <set>

#include "plugins/trial.hpp"

namespace gale::test {
namespace {

class Audited : public Trial {
 protected:
  struct Audit {
    Numbers acked;  ///< Values, sorted.
    std::vector<Entry> failures;
    std::set<std::int64_t> unjudged;  ///< Tokens.
  };

  /// Checks that no emit has two verdicts, that each came to the task that emitted, and that all of
  /// an acked tree's leaves were done before.
  [[nodiscard]] Audit audit(int leaves) const {
    Audit found;
    std::map<std::int64_t, std::int64_t> task_of_pending;
    std::map<std::int64_t, int> done;
    for (const Entry& entry : journal()) {
      if (entry.event == "emit") task_of_pending[entry.token] = entry.task;
      if (entry.event == "done") ++done[entry.token];
      if (entry.event != "ack" && entry.event != "fail") continue;
      const auto pending = task_of_pending.extract(entry.token);
      if (!pending || pending.mapped() != entry.task ||
          (entry.event == "ack" && done[entry.token] != leaves)) {
        ADD_FAILURE() << "a false " << entry.event << " of " << entry.value << ", token " << entry.token
                      << ", with " << done[entry.token] << " leaves done";
        break;
      }
      entry.event == "ack" ? found.acked.push_back(entry.value) : found.failures.push_back(entry);
    }
    for (const auto& [token, task] : task_of_pending) found.unjudged.insert(token);
    std::ranges::sort(found.acked);
    return found;
  }

  static std::string ledger(const std::string& options) {
    return "spouts: [{id: in, plugin: ledger, parallelism: 2, numTasks: 3, options: " + options + "}]";
  }
};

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
  ASSERT_GT(delayed, 0);
  ASSERT_NE(delayed, spout);
  ASSERT_EQ(::kill(delayed, SIGSTOP), 0);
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

using Pending = Audited;

TEST_F(Pending, ASpoutTaskHasAsManyTuplesUnderWayAsItsLimitAndNoMore) {
  run(ledger("{count: 300}") + "\nbolts: [{id: leaf, plugin: witness, from: in, options: {delay: 5ms}}]",
      {"workers=2", "max.spout.pending=7"});
  std::map<std::int64_t, int> pending;
  int most = 0;
  for (const Entry& entry : journal()) {
    if (entry.event != "done") most = std::max(most, pending[entry.task] += entry.event == "emit" ? 1 : -1);
  }
  EXPECT_EQ(most, 7);
  EXPECT_EQ(audit(1).acked, numbers_below(300));
}

class Resending : public Audited {
 protected:
  Audit fail_with(const std::string& spout, const std::string& trouble, int status = 0) {
    run(ledger(spout) + "\nbolts: [{id: bad, plugin: trouble, from: in, options: " + trouble + "}]",
        {"workers=2", "max.attempts=4", "message.timeout.secs=0.6"}, status);
    return audit(0);
  }

  void expect_cause(const std::string& does, const std::string& cause) {
    const Audit found = fail_with("{count: 30}", "{on: [3, 4, 5], times: 1, does: " + does + "}");
    EXPECT_EQ(found.acked, numbers_below(30));
    ASSERT_EQ(found.failures.size(), 3);
    for (const Entry& failure : found.failures) {
      EXPECT_EQ(failure.text, cause);
      EXPECT_EQ(failure.task, 2 + (failure.value % 3));
    }
  }
};

TEST_F(Resending, TheTaskThatEmittedHearsAnExceptionsText) {
  expect_cause("throw", "failed in bad[1]: no luck");
}

TEST_F(Resending, TheTaskThatEmittedHearsOfADroppedHandle) {
  expect_cause("drop", "failed in bad[1]: a held input was dropped without an ack");
}

TEST_F(Resending, TheTaskThatEmittedHearsOfATimeoutNeverSooner) {
  expect_cause("keep", "timed out in bad[1] after 0.6s");
  std::map<std::int64_t, std::chrono::nanoseconds> held_at;
  for (const Entry& tried : journal("tried")) held_at[tried.value] = tried.time;
  for (const Entry& failure : journal("fail")) {
    EXPECT_GE(failure.time - held_at.at(failure.value), std::chrono::milliseconds(600));
  }
}

TEST_F(Resending, ASpoutsOwnResendsCountAsAttempts) {
  const Audit found = fail_with("{count: 30}", "{on: [8], does: throw}", 3);
  EXPECT_EQ(found.failures.size(), 3);
  EXPECT_EQ(found.acked, numbers_below(30)) << "a dead letter is acked at its source";
  EXPECT_EQ(letters().at(0)["attempts"].integer(), 4);
}

TEST_F(Resending, WhatASpoutDoesNotResendIsNotReplayedAndIsCountedInTheLastLine) {
  const Audit found = fail_with("{count: 30, resend: false}", "{on: [8, 9], does: throw}");
  EXPECT_EQ(found.acked.size(), 28);
  EXPECT_EQ(journal("tried").size(), 2);
  EXPECT_THAT(lines_of(result.err).back(), testing::HasSubstr("2 failures"));
}

}  // namespace
}  // namespace gale::test
