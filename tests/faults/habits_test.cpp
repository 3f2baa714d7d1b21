// Plugins written with no thought of faults get a right result or a clear failure, never a silent loss.
#include <fcntl.h>

#include "plugins/trial.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

class Habits : public Trial {
 protected:
  static std::string numbers_into(const std::string& bolts, int count = 4000) {
    return "spouts: [{id: in, plugin: generate, options: {count: " + std::to_string(count) + "}}]\nbolts: [" +
           bolts + "]";
  }
};

TEST_F(Habits, ABoltThatSumsUntilItsFinishIsRightAfterItsWorkerDies) {
  run(numbers_into(R"({id: bad, plugin: trouble, from: in, options: {does: segfault, on: [3000]}},
                      {id: sum, plugin: sum, from: bad}, {id: out, plugin: file, from: sum, options: *print})"),
      {"workers=3", "max.attempts=2"}, 3);
  EXPECT_EQ(sorted_column(), Numbers{(3999 * 4000 / 2) - 3000});
}

TEST_F(Habits, WhatABoltPrintsIsOutInWholeLinesBeforeItsAck) {
  run(numbers_into(R"({id: print, plugin: print, from: in, parallelism: 2},
                      {id: bad, plugin: trouble, from: in, parallelism: 2, options: {does: abort, on: [3000]}})"),
      {"workers=2", "max.attempts=1", "max.spout.pending=10"}, 3);
  EXPECT_EQ(without_repeats(sorted_column()), numbers_below(4000));
}

class ABadRowFoundAtTheEndOfABatch : public Habits, public testing::WithParamInterface<const char*> {};

TEST_P(ABadRowFoundAtTheEndOfABatch, IsTheOnlyDeadLetter) {
  run(numbers_into(std::string("{id: bulk, plugin: bulk, from: in, options: {bad: 3000, does: ") +
                   GetParam() + "}}"),
      {"max.attempts=3"}, 3);
  ASSERT_EQ(letters().size(), 1);
  EXPECT_EQ(letters()[0]["tuple"]["value"].integer(), 3000);
  Numbers others = numbers_below(4000);
  std::erase(others, 3000);
  EXPECT_EQ(without_repeats(sorted_column()), others);
  EXPECT_LE(figure("bulk", "failed"), 3);
}

INSTANTIATE_TEST_SUITE_P(By, ABadRowFoundAtTheEndOfABatch, testing::Values("throw", "reject", "abort"),
                         [](const auto& deed) { return std::string(deed.param); });

TEST_F(Habits, AnEmitFromAnotherThreadIsRefusedByName) {
  run(numbers_into("{id: b, plugin: emits_elsewhere, from: in}"), {}, 1);
  EXPECT_THAT(result.err, HasSubstr("'b' emitted from another thread"));
}

TEST_F(Habits, ACrashWhileClosingFailsTheRun) {
  run(numbers_into("{id: b, plugin: closes_badly, from: in}"), {}, 1);
  EXPECT_THAT(result.err, HasSubstr("was killed by SIGABRT while closing b[1]"));
}

TEST_F(Habits, AnExecuteThatGetsNowhereFailsTheRun) {
  run(numbers_into("{id: b, plugin: forgetful, from: in}"), {}, 1);
  EXPECT_THAT(result.err, HasSubstr("b[1]: execute returned GALE_OK, but left host->row at 0"));
}

TEST_F(Habits, ASpoutThatBlocksPastTheTimeoutLosesNothing) {
  std::array<int, 2> ends{};
  os::check(::pipe2(ends.data(), O_CLOEXEC), "pipe");
  const os::Descriptor reading(ends[0]);
  os::Descriptor writing(ends[1]);
  os::write_all(writing.get(), "0\n1\n2\n3\n4\n", "pipe");
  start("spouts: [{id: in, plugin: blocking}]\nbolts: [{id: out, plugin: file, from: in, options: *print}]",
        {"message.timeout.secs=1"}, {.input = reading.get()});
  await([&] { return occurrences(gale->err(), "in[1] blocks in a call") > 0; });
  os::write_all(writing.get(), "5\n", "pipe");
  writing = os::Descriptor();
  finish();
  EXPECT_EQ(sorted_column(), numbers_below(6));
}

TEST_F(Habits, OneSignalEndsARunThatAnOutageKeepsFromDraining) {
  start(numbers_into("{id: away, plugin: trouble, from: in, options: {does: unavailable}}"),
        {"message.timeout.secs=1"});
  await([&] { return !journal("tried").empty(); });
  gale->signal(SIGTERM);
  finish(1);
  EXPECT_THAT(result.err, HasSubstr("no tuple moved for 12s: away[1] is unavailable: no luck"));
}

}  // namespace
}  // namespace gale::test
