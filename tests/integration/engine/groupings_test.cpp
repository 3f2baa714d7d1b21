// Where tuples go, and in what order, with senders and receivers in several workers.
#include <set>

#include "plugins/trial.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

/// The fields that the `tag` probe emits.
enum Tagged : std::uint8_t { tag_value, tag_rank, tag_task, tag_sender, tag_input, tag_process };

class Groupings : public Trial {
 protected:
  /// Two senders each send the numbers below `count`, `copies` times, to six tasks in three workers.
  void send(const std::string& grouping, int count, int copies = 1, int status = 0,
            const std::string& sender = "plugin: relay") {
    run("spouts: [{id: in, plugin: generate, options: {count: " + std::to_string(count) + "}}]\nbolts:" +
            "\n  - {id: copy, plugin: relay, from: in, options: {copies: " + std::to_string(copies) + "}}" +
            "\n  - {id: send, from: copy, grouping: all, parallelism: 2, " + sender + "}" +
            "\n  - {id: tag, plugin: tag, from: send, parallelism: 3, numTasks: 6, grouping: " + grouping +
            "}" + "\n  - {id: out, plugin: file, from: tag, options: *print}",
        {"workers=3", "max.attempts=2"}, status);
  }

  /// For each number in one column, those that appear with it in another.
  [[nodiscard]] std::map<std::int64_t, std::set<std::int64_t>> by(Tagged key, Tagged other) const {
    std::map<std::int64_t, std::set<std::int64_t>> found;
    for (const Numbers& row : rows()) found[row.at(key)].insert(row.at(other));
    return found;
  }

  void expect_dealt_to_all(int count) const {
    EXPECT_EQ(sorted_column(), numbers_below(count, 2));
    for (const auto& [sender, ranks] : by(tag_sender, tag_rank)) EXPECT_EQ(ranks.size(), 6) << sender;
    EXPECT_EQ(without_repeats(sorted_column(tag_process)).size(), 3);
  }

  void expect_only_dead_letters(const std::string& reason) const {
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(letters().at(0)["reason"].text(), HasSubstr(reason));
  }
};

// A shuffle passes over a receiver that is behind, so under load its shares are not equal.
TEST_F(Groupings, ShuffleDealsEachTupleOnceAndUsesEveryTask) {
  send("shuffle", 3000);
  expect_dealt_to_all(3000);
}

TEST_F(Groupings, NoneDealsEachTupleOnce) {
  send("none", 3000);
  expect_dealt_to_all(3000);
}

TEST_F(Groupings, LocalOrShuffleStaysInTheSendersWorker) {
  run(R"(
spouts: [{id: in, plugin: generate, options: {count: 3000}}]
bolts:
  - {id: first, plugin: tag, from: in, parallelism: 2}
  - {id: second, plugin: tag, from: first, parallelism: 4, grouping: local_or_shuffle}
  - {id: out, plugin: file, from: [first, second], options: *print}
)",
      {"workers=2"});
  EXPECT_EQ(sorted_column(), numbers_below(3000, 2));
  EXPECT_EQ(by(tag_task, tag_process).size(), 6);
  EXPECT_EQ(by(tag_process, tag_task).size(), 2);
  for (const auto& [value, processes] : by(tag_value, tag_process)) ASSERT_EQ(processes.size(), 1) << value;
}

TEST_F(Groupings, LocalOrShuffleLeavesAWorkerThatHasNoReceiver) {
  run(R"(
spouts: [{id: in, plugin: generate, parallelism: 2, options: {count: 1000}}]
bolts: [{id: out, plugin: file, from: in, grouping: local_or_shuffle, options: *print}]
)",
      {"workers=3"});
  EXPECT_EQ(sorted_column(), numbers_below(1000));
}

TEST_F(Groupings, FieldsSendsAKeyToOneTaskWhoeverSendsIt) {
  send("{type: fields, args: [value]}", 600, 3);
  EXPECT_EQ(sorted_column(), numbers_below(600, 6));
  for (const auto& [value, ranks] : by(tag_value, tag_rank)) ASSERT_EQ(ranks.size(), 1) << value;
  for (const auto& [rank, values] : by(tag_rank, tag_value)) EXPECT_GT(values.size(), 60) << rank;
}

TEST_F(Groupings, PartialKeySharesAKeyBetweenTwoTasks) {
  send("{type: partial_key, args: [value]}", 1, 500);
  const Numbers ranks = sorted_column(tag_rank);
  ASSERT_EQ(without_repeats(ranks).size(), 2);
  EXPECT_EQ(std::ranges::count(ranks, ranks.front()), 500);
  EXPECT_EQ(std::ranges::count(ranks, ranks.back()), 500);
}

TEST_F(Groupings, AllReachesEveryTaskFromTheVeryFirstTuple) {
  send("all", 1000);
  EXPECT_EQ(sorted_column(), numbers_below(1000, 12));
  for (const auto& [value, ranks] : by(tag_value, tag_rank)) ASSERT_EQ(ranks.size(), 6) << value;
  expect_untroubled();
}

TEST_F(Groupings, AllLosesNotEvenALoneUntrackedTuple) {
  run(R"(
spouts: [{id: in, plugin: generate, options: {count: 1}}]
bolts:
  - {id: tag, plugin: tag, from: in, grouping: all, parallelism: 4, numTasks: 7}
  - {id: out, plugin: file, from: tag, options: *print}
)",
      {"workers=4", "acker.executors=0"});
  EXPECT_EQ(sorted_column(tag_rank), numbers_below(7));
}

TEST_F(Groupings, GlobalSendsEverythingToTheLowestTask) {
  send("global", 1000);
  EXPECT_EQ(sorted_column(), numbers_below(1000, 2));
  EXPECT_EQ(without_repeats(sorted_column(tag_rank)), Numbers{0});
}

TEST_F(Groupings, DirectGoesToTheTaskThatTheSenderNames) {
  send("direct", 1000, 1, 0, "plugin: aim, options: {to: tag}");
  EXPECT_EQ(sorted_column(), numbers_below(1000, 2));
  for (const Numbers& row : rows()) ASSERT_EQ(row.at(tag_rank), row.at(tag_value) % 6);
}

TEST_F(Groupings, DirectFailsAnEmitThatNamesNoTask) {
  send("direct", 1, 1, 3);
  expect_only_dead_letters("each emit must name a task");
}

TEST_F(Groupings, DirectGivesNothingToATaskThatDoesNotSubscribeAsInStorm) {
  send("direct", 10, 1, 0, "plugin: aim, options: {to: out}");
  EXPECT_EQ(result.out, "");
  EXPECT_EQ(figure("in", "acked"), 10);
}

TEST_F(Groupings, OtherGroupingsFailAnEmitThatNamesATask) {
  send("shuffle", 1, 1, 3, "plugin: aim, options: {to: tag}");
  expect_only_dead_letters("'tag' does not subscribe with a direct grouping");
}

TEST_F(Groupings, CustomGoesToNoneOneOrManyTasksAsThePluginChooses) {
  send("{type: custom, plugin: bits}", 64);
  Numbers sums(64);
  for (const Numbers& row : rows()) sums.at(row.at(tag_value)) += std::int64_t{1} << row.at(tag_rank);
  for (std::int64_t value = 0; value < 64; ++value) EXPECT_EQ(sums[value], 2 * value);
  EXPECT_EQ(figure("in", "acked"), 64);
}

TEST_F(Groupings, CustomFailsAnEmitForARankThatDoesNotExist) {
  send("{type: custom, plugin: bits}", 65, 1, 3);
  EXPECT_THAT(letters().at(0)["reason"].text(), HasSubstr("chose rank 6, but 'tag' has 6 tasks"));
}

using Streams = Groupings;

TEST_F(Streams, ASubscriberGetsOnlyTheStreamThatItNames) {
  run(R"(
spouts: [{id: in, plugin: generate, options: {count: 6}}]
bolts:
  - {id: parity, plugin: parity, from: in}
  - {id: evens, plugin: file, from: parity.even, options: {path: evens, format: csv}}
  - {id: odds, plugin: file, options: {path: odds, format: csv}}
streams: [{from: parity, to: odds, grouping: {type: global, streamId: odd}}]
)",
      {"workers=3"});
  EXPECT_EQ(box.read("evens"), "value\n0\n2\n4\n");
  EXPECT_EQ(box.read("odds"), "value,half\n1,0\n3,1\n5,2\n");
}

TEST_F(Streams, OrderHoldsBetweenTwoTasksAlsoAcrossStreamsAndGroupings) {
  run(R"(
spouts: [{id: in, plugin: generate, options: {count: 20000}}]
bolts:
  - {id: parity, plugin: parity, from: in, parallelism: 2, numTasks: 3}
  - {id: tag, plugin: tag, parallelism: 2, numTasks: 3}
  - {id: out, plugin: file, from: tag, options: *print}
streams:
  - {from: parity.even, to: tag, grouping: all}
  - {from: parity.odd, to: tag, grouping: {type: fields, args: [half]}}
)",
      {"workers=2"});
  const std::vector<Numbers> arrivals = rows();
  EXPECT_EQ(arrivals.size(), (10'000 * 3) + 10'000);
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> least_next;
  for (const Numbers& row : arrivals) {
    ASSERT_GE(row.at(tag_value),
              std::exchange(least_next[{row.at(tag_sender), row.at(tag_task)}], row.at(tag_value) + 1));
    ASSERT_EQ(row.at(tag_input), row.at(tag_value) % 2);
  }
}

}  // namespace
}  // namespace gale::test
