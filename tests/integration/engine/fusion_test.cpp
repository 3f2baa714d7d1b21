// Bolts on `none` edges, which run in their senders' threads and are otherwise like any other.
#include <set>

#include "plugins/trial.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

using Fusion = Trial;

TEST_F(Fusion, RunsAChainInEachOfItsSendersThreads) {
  start(R"(
spouts: [{id: in, plugin: generate, parallelism: 2}]
bolts:
  - {id: first, plugin: relay, from: in, grouping: none, parallelism: 2}
  - {id: second, plugin: throttle, from: first, grouping: none, parallelism: 2}
)",
        {"workers=3"});
  await([&] { return journal("flows").size() == 2; });
  Words names;
  for (const pid_t worker : gale->processes("gale-worker"))
    std::ranges::copy_if(threads_of(worker), std::back_inserter(names),
                         [](auto& name) { return name.ends_with(']'); });
  EXPECT_THAT(names, testing::UnorderedElementsAre("in[3]", "in[4]"));
  box.write("hurry", "");
  stop();
  EXPECT_THAT(result.err, HasSubstr("'topology.workers' is lowered from 3 to 2, the number of threads"));
}

TEST_F(Fusion, SharesASendersTuplesAmongTheTasksInItsThreadAndCountsThemForEachBolt) {
  run(R"(
spouts: [{id: in, plugin: generate, parallelism: 2, options: {count: 30000}}]
bolts:
  - {id: twice, plugin: relay, from: in, grouping: none, parallelism: 2, options: {copies: 2}}
  - {id: where, plugin: tag, from: twice, grouping: none, parallelism: 2, numTasks: 4}
  - {id: out, plugin: file, from: where, options: *print}
)");
  EXPECT_EQ(sorted_column(), numbers_below(30'000, 2));
  std::set<std::pair<std::int64_t, std::int64_t>> senders_and_ranks;
  for (const Numbers& row : rows()) senders_and_ranks.emplace(row[3], row[1]);
  EXPECT_THAT(senders_and_ranks,
              testing::ElementsAre(std::pair(4, 0), std::pair(4, 1), std::pair(5, 2), std::pair(5, 3)));
  EXPECT_EQ(figure("in", "acked"), 30'000);
  EXPECT_EQ(figure("twice", "executed"), 30'000);
  EXPECT_EQ(figure("twice", "emitted"), 60'000);
  EXPECT_EQ(figure("where", "acked"), 60'000);
  expect_untroubled();
}

TEST_F(Fusion, KeepsValuesOfEveryTypeAndSize) {
  std::string records;
  for (int i = 0; i < 20'000; ++i) {
    const Words values{std::to_string(i),
                       '"' + std::string(i % 700, 'x') + '"',
                       "null",
                       "true",
                       "0.5",
                       R"([1,{"a":["b)" + std::to_string(i) + R"(",[]]}])"};
    // Long stretches of each kind, and also every change between them.
    records += R"({"value":)" + values[(i < 6000 ? i / 1000 : i * i / 7) % values.size()] + "}\n";
  }
  box.write("in.jsonl", records + R"({"value":")" + std::string(3'000'000, 'y') + "\"}\n");
  run(R"(
spouts: [{id: in, plugin: file, options: {path: in.jsonl, format: jsonl, fields: [value]}}]
bolts:
  - {id: relay, plugin: relay, from: in, grouping: none}
  - {id: out, plugin: file, from: relay, grouping: none, options: {path: out.jsonl}}
)");
  EXPECT_EQ(run_shell(box, "cmp in.jsonl out.jsonl 2>&1").out, "");
}

TEST_F(Fusion, BecomesAShuffleWithANoteIfTheParallelismDiffers) {
  run(R"(
spouts: [{id: in, plugin: generate, options: {count: 100}}]
bolts:
  - {id: where, plugin: tag, from: in, grouping: none, parallelism: 2}
  - {id: out, plugin: file, from: where, options: *print}
)");
  EXPECT_EQ(without_repeats(sorted_column(1)), (Numbers{0, 1}));
  EXPECT_THAT(result.err,
              HasSubstr("'where' cannot run in the threads of 'in', as their parallelism differs"));
}

class FusedTrouble : public Trial, public testing::WithParamInterface<const char*> {
 protected:
  void run_with(const std::string& trouble, int status) {
    ASSERT_EQ(run_shell(box, "seq 0 49999 >numbers").status, 0);
    run(R"(
spouts: [{id: in, plugin: file, options: {path: numbers, fields: {value: int}}}]
bolts:
  - {id: relay, plugin: relay, from: in, grouping: none}
  - {id: out, plugin: file, from: bad, grouping: none, options: {path: out, format: lines}}
  - {id: bad, plugin: trouble, from: relay, grouping: none, options: {on: [30000], )" +
            trouble + "}}",
        {std::string("guarantee=") + GetParam(), "max.attempts=3"}, status);
    result.out = box.read("out");
  }

  void expect_only_its_dead_letter(const std::string& cause) {
    Numbers others = numbers_below(50'000);
    std::erase(others, 30'000);
    EXPECT_EQ(GetParam() == std::string("exactly-once") ? sorted_column() : without_repeats(sorted_column()),
              others);
    ASSERT_EQ(letters().size(), 1);
    EXPECT_THAT(letters()[0]["reason"].text(), HasSubstr(cause));
    EXPECT_EQ(letters()[0]["source"]["line"].integer(), 30'001);
  }
};

TEST_P(FusedTrouble, AnExceptionFailsOneInputOfThatBoltAlone) {
  run_with("does: throw, times: 2", 0);
  EXPECT_EQ(sorted_column(), numbers_below(50'000));
  EXPECT_EQ(figure("bad", "failed"), 2);
  EXPECT_EQ(figure("relay", "failed"), 0);
}

TEST_P(FusedTrouble, AnOutageUsesNoAttempt) {
  run_with("does: unavailable, times: 4", 0);
  EXPECT_EQ(sorted_column(), numbers_below(50'000));
  EXPECT_EQ(figure("bad", "failed"), 0);
}

TEST_P(FusedTrouble, ARejectedInputIsThatBoltsDeadLetter) {
  run_with("does: reject", 3);
  expect_only_its_dead_letter("rejected by bad[1]");
}

TEST_P(FusedTrouble, ACrashIsBlamedOnThatBoltAndTuple) {
  run_with("does: segfault", 3);
  expect_only_its_dead_letter("crashed in bad[1]");
}

INSTANTIATE_TEST_SUITE_P(Under, FusedTrouble, testing::Values("at-least-once", "exactly-once"),
                         [](const auto& guarantee) {
                           return guarantee.index == 0 ? "Acking" : "Checkpoints";
                         });

}  // namespace
}  // namespace gale::test
