// Tuples that fail: replay, backoff, and dead letters.
#include "plugins/trial.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

class Attempts : public Trial {
 protected:
  void pass_through(const std::string& trouble, const Words& config, int status, int count = 100,
                    const std::string& relay = "{}") {
    run("spouts: [{id: in, plugin: generate, options: {count: " + std::to_string(count) +
            "}}]\nbolts:" + "\n  - {id: relay, plugin: relay, from: in, options: " + relay + "}" +
            "\n  - {id: bad, plugin: trouble, from: relay, options: " + trouble + "}" +
            "\n  - {id: out, plugin: file, from: bad, options: *print}",
        config, status);
  }

  /// Returns the only dead letter, and checks that all else came through once.
  Data only_letter_for(std::int64_t value) {
    Numbers others = numbers_below(100);
    std::erase(others, value);
    EXPECT_EQ(sorted_column(), others);
    const std::vector<Data> all = letters();
    EXPECT_EQ(all.size(), 1);
    EXPECT_EQ(all.at(0)["tuple"], Data::map({{"value", value}}));
    return all.at(0);
  }
};

TEST_F(Attempts, AFailureIsReplayedAndItsNeighboursAreNot) {
  pass_through("{does: throw, on: [0, 42, 99], times: 9}", {"workers=2"}, 0);
  EXPECT_EQ(sorted_column(), numbers_below(100));
  EXPECT_EQ(figure("in", "failed"), 27);
}

TEST_F(Attempts, TenAreMadeWithDoublingPausesAndThenComesADeadLetter) {
  pass_through("{does: throw, on: [42]}", {"workers=2"}, 3);
  const std::vector<Entry> tries = journal("tried");
  ASSERT_EQ(tries.size(), 10);
  for (std::size_t i = 1; i < tries.size(); ++i) {
    EXPECT_GE(tries[i].time - tries[i - 1].time, std::chrono::milliseconds(1 << (i - 1))) << i;
  }
  const Data letter = only_letter_for(42);
  EXPECT_EQ(letter["component"].text(), "bad");
  EXPECT_EQ(letter["task"].integer(), 1);
  EXPECT_EQ(letter["reason"].text(), "failed in bad[1]: no luck");
  EXPECT_EQ(letter["attempts"].integer(), 10);
  EXPECT_EQ(letter["source"], Data::map({{"offset", 42}}));
  EXPECT_THAT(std::string(letter["id"].text()), testing::MatchesRegex("[0-9a-f]+"));
  EXPECT_THAT(std::string(letter["time"].text()), testing::MatchesRegex("[0-9-]{10}T[0-9:.]+Z"));
}

TEST_F(Attempts, ARejectedTupleGetsOnlyOne) {
  pass_through("{does: reject, on: [42]}", {"workers=2"}, 3);
  EXPECT_EQ(journal("tried").size(), 1);
  EXPECT_EQ(only_letter_for(42)["attempts"].integer(), 1);
}

TEST_F(Attempts, ATupleThatIsAlwaysHeldTooLongEndsAsADeadLetter) {
  pass_through("{does: keep, on: [42]}", {"max.attempts=2", "message.timeout.secs=0.6"}, 3);
  EXPECT_EQ(journal("tried").size(), 2);
  EXPECT_THAT(only_letter_for(42)["reason"].text(), HasSubstr("timed out in bad[1]"));
}

TEST_F(Attempts, AnUnanchoredTupleIsTriedAgainAtItsTask) {
  pass_through("{does: throw, on: [42]}", {"workers=2", "max.attempts=3"}, 3, 100, "{anchored: false}");
  EXPECT_EQ(journal("tried").size(), 3);
  EXPECT_EQ(only_letter_for(42)["attempts"].integer(), 3);
  EXPECT_EQ(figure("in", "failed"), 0);
}

TEST_F(Attempts, WithNoAckersAFailedTupleIsCountedAndNotReplayed) {
  pass_through("{does: throw, on: [42]}", {"acker.executors=0"}, 0);
  EXPECT_EQ(rows().size(), 99);
  EXPECT_EQ(journal("tried").size(), 1);
  EXPECT_EQ(figure("bad", "failed"), 1);
}

TEST_F(Attempts, EqualTuplesOfOneTreeEachGetADeadLetter) {
  pass_through("{does: throw, on: [42]}", {"max.attempts=2"}, 3, 100, "{copies: 3}");
  EXPECT_EQ(letters().size(), 3);
}

TEST_F(Attempts, AThousandDeadLettersInARowStopTheRun) {
  pass_through("{does: reject}", {"workers=2"}, 1, 5000);
  EXPECT_THAT(result.err, HasSubstr("1000 dead letters in a row at bad[1]"));
  EXPECT_EQ(letters().size(), 1000);
}

TEST_F(Attempts, OneSuccessBreaksARowOfDeadLetters) {
  pass_through("{does: reject, except: [999]}", {"workers=2"}, 3, 1999);
  EXPECT_EQ(result.out, "999\n");
  EXPECT_EQ(letters().size(), 1998);
}

}  // namespace
}  // namespace gale::test
