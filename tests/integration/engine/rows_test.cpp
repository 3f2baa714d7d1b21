// Output::emit_rows, which must act as that many single emits.
#include "plugins/trial.hpp"

namespace gale::test {
namespace {

class EmittingRows : public Trial, public testing::WithParamInterface<const char*> {};

TEST_P(EmittingRows, ASpoutsRowsHaveTheirOwnIdsAndAreReplayedAlone) {
  run(R"(
spouts: [{id: in, plugin: rows}]
bolts:
  - {id: out, plugin: file, from: bad, options: *print}
  - {id: bad, plugin: trouble, from: in, options: {does: throw, on: [0, 64, 499, 500, 999], times: 1},
     grouping: )" +
          std::string(GetParam()) + "}",
      {"workers=2", "max.spout.pending=100"});
  std::vector<Numbers> expected;
  for (const std::int64_t value : numbers_below(1000)) expected.push_back({value, -value});
  std::vector<Numbers> arrived = rows();
  std::ranges::sort(arrived);
  EXPECT_EQ(arrived, expected);
  EXPECT_EQ(figure("in", "failed"), 5);
  Numbers acked;
  for (const Entry& ack : journal("ack")) acked.push_back(ack.value);
  std::ranges::sort(acked);
  EXPECT_EQ(acked, numbers_below(1000));
}

TEST_P(EmittingRows, ABoltsRowsAreAllAnchoredToItsInput) {
  run(R"(
spouts: [{id: in, plugin: ledger, options: {count: 20}}]
bolts:
  - {id: many, plugin: relay, from: in, options: {copies: 150, at_once: true}}
  - {id: leaf, plugin: witness, from: many, parallelism: 2, numTasks: 3, grouping: )" +
          std::string(GetParam()) + "}",
      {"workers=2", "max.spout.pending=3"});
  std::map<std::int64_t, int> done;
  for (const Entry& entry : journal()) {
    if (entry.event == "done") ++done[entry.token];
    if (entry.event != "ack") continue;
    EXPECT_EQ(done[entry.token], GetParam() == std::string("all") ? 450 : 150);
  }
  EXPECT_EQ(journal("ack").size(), 20);
}

INSTANTIATE_TEST_SUITE_P(By, EmittingRows, testing::Values("shuffle", "all", "partial_key"),
                         [](const auto& grouping) { return std::string(grouping.param); });

using KeysOfRows = Trial;

TEST_F(KeysOfRows, GoWhereSingleEmitsGo) {
  run(R"(
spouts: [{id: in, plugin: rows}]
bolts:
  - {id: single, plugin: relay, from: in}
  - {id: many, plugin: relay, from: in, options: {copies: 70, at_once: true}}
  - {id: count, plugin: count, from: [single, many], parallelism: 2, numTasks: 7}
  - {id: out, plugin: file, from: count, options: *print}
)",
      {"workers=2", "checkpoint.interval.ms=3600000"});
  EXPECT_EQ(sorted_column(), numbers_below(1000));
  EXPECT_EQ(without_repeats(sorted_column(2)), Numbers{71});
}

TEST_F(KeysOfRows, AreNotReadPastTheEndOfMemory) {
  run(R"(
spouts: [{id: in, plugin: generate, options: {count: 1}}]
bolts:
  - {id: brink, plugin: brink, from: in}
  - {id: count, plugin: count, from: brink, numTasks: 7}
  - {id: out, plugin: file, from: count, options: *print}
)",
      {"checkpoint.interval.ms=3600000"});
  Words expected;
  for (std::size_t size = 0; size <= 40; ++size) expected.push_back(std::string(size, 'b') + "\t2");
  EXPECT_EQ(sorted_lines_of(result.out), expected);
}

}  // namespace
}  // namespace gale::test
