// Streams that are long and fast enough for most emits to go to the tray, with failures among them.
#include "plugins/trial.hpp"

namespace gale::test {
namespace {

class ManyEmits : public Trial, public testing::WithParamInterface<const char*> {
 protected:
  static constexpr std::int64_t inputs = 60'000;

  void run_stutter(const std::string& guarantee, const std::string& fails_in) {
    run(R"(
spouts: [{id: in, plugin: generate, options: {count: 60000}}]
bolts:
  - {id: stutter, plugin: stutter, from: in, grouping: none, options: {every: 9131, in: )" +
            fails_in + R"(}}
  - {id: out, plugin: file, from: relay, options: {path: out, format: lines}}
  - {id: relay, plugin: relay, from: stutter, )" +
            GetParam() + "}",
        {"guarantee=" + guarantee});
    result.out = box.read("out");
  }

  /// With the emits of the attempts that failed, if those stand.
  static Numbers expected(bool with_failed) {
    Numbers values;
    for (std::int64_t value = 0; value < inputs; ++value)
      values.insert(values.end(), value / 100 % 3 * (with_failed && (value + 1) % 9131 == 0 ? 2 : 1), value);
    return values;
  }
};

TEST_P(ManyEmits, OfAFailedRowAreUndoneAndThoseBeforeItStand) {
  run_stutter("exactly-once", "execute");
  EXPECT_EQ(sorted_column(), expected(false));
  EXPECT_EQ(figure("stutter", "failed"), inputs / 9131);
}

TEST_P(ManyEmits, OfAFailedBatchAreAllUndone) {
  run_stutter("exactly-once", "end_batch");
  EXPECT_EQ(sorted_column(), expected(false));
  EXPECT_EQ(journal("tried").size(), inputs / 9131);
}

TEST_P(ManyEmits, HaveTheRootsOfTheirOwnInputsSoOnlyThoseAreReplayed) {
  run_stutter("at-least-once", "execute");
  EXPECT_EQ(sorted_column(), expected(true));
  EXPECT_EQ(figure("in", "failed"), inputs / 9131);
  EXPECT_EQ(figure("in", "acked"), inputs);
}

TEST_P(ManyEmits, LeadBackToTheirOwnLinesFromALaterBolt) {
  ASSERT_EQ(run_shell(box, "seq 0 59999 >numbers").status, 0);
  // The stutter emits each of these once, soon after a hundred that it drops.
  std::string rejected;
  for (std::int64_t value = 105; value < inputs; value += 1500) rejected += std::to_string(value) + ",";
  for (const std::string guarantee : {"at-least-once", "exactly-once"}) {
    run(R"(
spouts: [{id: in, plugin: file, options: {path: numbers, fields: {value: int}}}]
bolts:
  - {id: stutter, plugin: stutter, from: in, options: {every: 99999, in: execute}}
  - {id: bad, plugin: trouble, from: stutter, options: {does: reject, on: [)" +
            rejected + "]}, " + GetParam() + "}",
        {"guarantee=" + guarantee}, 3);
    ASSERT_EQ(letters().size(), inputs / 1500);
    for (const Data& letter : letters())
      EXPECT_EQ(letter["source"]["line"].integer(), letter["tuple"]["value"].integer() + 1);
    std::filesystem::remove_all(box / ".gale");
  }
}

INSTANTIATE_TEST_SUITE_P(
    To, ManyEmits,
    testing::Values("grouping: none", "grouping: none, numTasks: 2", "grouping: shuffle", "grouping: all",
                    "grouping: none}\n  - {id: other, plugin: relay, from: stutter, numTasks: 3",
                    "grouping: shuffle, parallelism: 2",
                    "grouping: {type: fields, args: [value]}, parallelism: 2, numTasks: 7"));

}  // namespace
}  // namespace gale::test
