// What a spout sees: its pending limit, and the causes of failures that it handles itself.
#include "faults/audited.hpp"

namespace gale::test {
namespace {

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
