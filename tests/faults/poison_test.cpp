// Tuples that crash or hang their worker.
#include "plugins/trial.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

class Scenario8OnlyThePoisonIsDeadLettered : public Trial, public testing::WithParamInterface<int> {
 protected:
  /// The file has the numbers below `count`, so N is on line N + 1.
  void expect_isolated(const std::string& does, const Numbers& poison, const std::string& cause, int attempts,
                       int count = 100'000, const std::string& timeout = "30") {
    std::string on;
    for (const std::int64_t value : poison) on += std::to_string(value) + ",";
    ASSERT_EQ(run_shell(box, "seq 0 " + std::to_string(count - 1) + " >numbers").status, 0);
    run(R"(
spouts: [{id: in, plugin: file, options: {path: numbers, fields: {value: int}}}]
bolts:
  - {id: out, plugin: file, from: bad, options: *print}
  - {id: bad, plugin: trouble, from: in, grouping: global, numTasks: 2, options: {does: )" +
            does + ", on: [" + on + "]}}",
        {"workers=" + std::to_string(GetParam()), "max.attempts=" + std::to_string(attempts),
         "message.timeout.secs=" + timeout},
        3);

    Numbers others = numbers_below(count);
    for (const std::int64_t value : poison) std::erase(others, value);
    EXPECT_EQ(without_repeats(sorted_column()), others);
    EXPECT_EQ(journal("tried").size(), poison.size() * attempts);
    EXPECT_EQ(figure("bad", "dead_lettered"), poison.size());
    EXPECT_THAT(result.err, HasSubstr(cause));

    Numbers buried;
    for (const Data& letter : letters()) {
      buried.push_back(letter["tuple"]["value"].integer());
      EXPECT_THAT(letter["reason"].text(), HasSubstr(cause));
      EXPECT_EQ(letter["attempts"].integer(), attempts);
      EXPECT_THAT(std::string(letter["source"]["file"].text()), testing::EndsWith("numbers"));
      EXPECT_EQ(letter["source"]["line"].integer(), buried.back() + 1);
    }
    EXPECT_THAT(buried, testing::UnorderedElementsAreArray(poison));
  }
};

TEST_P(Scenario8OnlyThePoisonIsDeadLettered, WhenItSegfaults) {
  expect_isolated("segfault", {12'345}, "crashed in bad[1]: it was killed by SIGSEGV", 10);
}

TEST_P(Scenario8OnlyThePoisonIsDeadLettered, WhenItHangs) {
  expect_isolated("hang", {54'321}, "timed out in bad[1]", 2, 100'000, "1");
}

TEST_P(Scenario8OnlyThePoisonIsDeadLettered, WhenItAbortsOnTheFirstTuple) {
  expect_isolated("abort", {0}, "crashed in bad[1]: it was killed by SIGABRT", 2, 5000);
}

TEST_P(Scenario8OnlyThePoisonIsDeadLettered, WhenItCallsExitOnTheLastTuple) {
  expect_isolated("exit", {4999}, "crashed in bad[1]: it exited with status 0", 2, 5000);
}

TEST_P(Scenario8OnlyThePoisonIsDeadLettered, WhenItOverflowsTheStack) {
  expect_isolated("overflow", {2500}, "crashed in bad[1]: it was killed by SIGSEGV", 2, 5000);
}

TEST_P(Scenario8OnlyThePoisonIsDeadLettered, WhenTheFirstOfTwoIsReadAgainAfterTheSecondCrashes) {
  expect_isolated("segfault", {100, 70'000}, "crashed in bad[1]", 2);
}

TEST_P(Scenario8OnlyThePoisonIsDeadLettered, WhenTwoAreNeighbours) {
  expect_isolated("segfault", {2500, 2501}, "crashed in bad[1]", 3, 5000);
}

INSTANTIATE_TEST_SUITE_P(Workers, Scenario8OnlyThePoisonIsDeadLettered, testing::Values(1, 2),
                         testing::PrintToStringParamName());

using Poison = Trial;

TEST_F(Poison, TotalsStayExactAroundIt) {
  box.write("text", "a b a\nb poison a\nc\n");
  run(R"(
spouts: [{id: in, plugin: file, options: {path: text}}]
bolts:
  - {id: split, plugin: split, from: in}
  - {id: bad, plugin: trouble, from: split, options: {does: segfault, on: [poison]}}
  - {id: count, plugin: count, from: bad, parallelism: 2}
  - {id: out, plugin: file, from: count, options: {path: '-'}}
)",
      {"workers=2", "max.attempts=2"}, 3);
  EXPECT_THAT(last_totals(result.out),
              testing::ElementsAre(std::pair("a", 3), std::pair("b", 2), std::pair("c", 1)));
  ASSERT_EQ(letters().size(), 1);
  EXPECT_EQ(letters()[0]["source"]["line"].integer(), 2);
}

TEST_F(Poison, IsStoredOnceInARunWithNoAckers) {
  start(R"(
spouts: [{id: in, plugin: generate, options: {count: 2000, rate: 20000}}]
bolts: [{id: bad, plugin: trouble, from: in, options: {does: segfault, on: [50, 1900]}}]
)",
        {"acker.executors=0", "max.attempts=2"});
  finish(3);
  ASSERT_EQ(letters().size(), 2);
  EXPECT_EQ(letters()[0]["tuple"]["value"].integer(), 50);
}

class WithNoTupleToBlame : public Trial {
 protected:
  void expect_end(const std::string& trouble, int status, const std::string& cause) {
    run(R"(
spouts: [{id: in, plugin: generate, options: {count: 100}}]
bolts: [{id: bad, plugin: trouble, from: in, options: )" +
            trouble + "}]",
        {"workers=2"}, status);
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_THAT(letters(), testing::IsEmpty());
  }
};

TEST_F(WithNoTupleToBlame, ACrashAtEachStartExitsWith2) {
  expect_end("{does: segfault, at: start}", 2, "keeps dying; the last time: crashed in bad[1]");
}

TEST_F(WithNoTupleToBlame, ACrashAtTheFinishExitsWith1) {
  expect_end("{does: segfault, at: finish}", 1,
             "crashed in bad[1]: it was killed by SIGSEGV, at the end of its input");
}

TEST_F(WithNoTupleToBlame, AnExceptionAtTheFinishExitsWith1) {
  expect_end("{does: throw, at: finish}", 1, "bad[1]: no luck");
}

}  // namespace
}  // namespace gale::test
