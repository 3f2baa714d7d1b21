// How large checkpoints are, and how much of them stays on the disk.
#include "unit/state/bench.hpp"

namespace gale::test {
namespace {

class Chains : public testing::Test {
 protected:
  static constexpr std::size_t entry_size = 1000;

  Chains() {
    shape.key({"a"}).state<std::string>("state");
    bench.start(shape);
  }

  /// An empty text erases them.
  void write(std::int64_t first, std::int64_t count, const std::string& text) {
    BenchTask& task = bench.tasks[0];
    task.call([&](const Context& context) {
      Keyed<std::string> state(context, "state");
      for (std::int64_t key = first; key < first + count; ++key) {
        const std::array<Value, 2> row{key, 0};
        if (text.empty()) {
          state.erase(task.tuple(row));
          model_.erase(key);
        } else {
          state[task.tuple(row)] = model_[key] = text;
        }
      }
    });
  }

  static std::string text_for(int epoch) { return fmt::format("{:{}}", epoch, entry_size); }

  void expect_restored() {
    bench.start(shape);
    std::map<std::int64_t, std::string> found;
    Keyed<std::string>(bench.tasks[0].context(), "state")
        .for_each([&](const Key& key, const std::string& text) { found[key[0].integer()] = text; });
    EXPECT_TRUE(found == model_) << found.size() << " keys of " << model_.size();
  }

  Shape shape;
  Bench bench;
  Random random{1};

 private:
  std::map<std::int64_t, std::string> model_;
};

TEST_F(Chains, GetNothingWhileNothingChangesEvenAfterARestart) {
  write(0, 100, "text");
  EXPECT_GT(bench.checkpoint(), 0);
  EXPECT_EQ(bench.checkpoint(), 0);
  expect_restored();
  EXPECT_EQ(bench.checkpoint(), 0);
}

TEST_F(Chains, GetNothingOfAKeyThatCameAndWentBetweenTwoCheckpoints) {
  write(0, 100, "text");
  write(0, 100, "");
  EXPECT_EQ(bench.checkpoint(), 0);
}

TEST_F(Chains, GrowByWhatChangedAndStayBoundedInFilesAndBytes) {
  constexpr std::size_t keys = 10'000;
  write(0, keys, text_for(0));
  EXPECT_GT(bench.checkpoint(), keys * entry_size);
  for (int epoch = 1; epoch <= 300; ++epoch) {
    write(random.below(keys - 100), 100, text_for(epoch));
    ASSERT_LT(bench.checkpoint(), 4 * 100 * entry_size) << epoch;
    ASSERT_LT(bench.bytes_on_disk(), 4 * keys * entry_size) << epoch;
    ASSERT_LT(bench.disk.files.size(), 200) << epoch;
  }
  expect_restored();
}

TEST_F(Chains, OfASmallStateHaveFewFiles) {
  write(0, 50, "text");
  for (int epoch = 0; epoch < 200; ++epoch) {
    write(epoch, 1, "other text");
    bench.checkpoint();
    ASSERT_LE(bench.disk.files.size(), 10);
  }
  expect_restored();
}

TEST_F(Chains, StayBoundedThoughEveryRoundIsCutOffByACrash) {
  constexpr std::size_t keys = 1000;
  write(0, keys, text_for(0));
  for (int epoch = 1; epoch <= 80; ++epoch) {
    write(0, 50, text_for(epoch));
    bench.checkpoint();
    ASSERT_LT(bench.bytes_on_disk(), 8 * keys * entry_size) << epoch;
    if (epoch % 2 == 0) expect_restored();
  }
}

TEST_F(Chains, ShrinkWhenMostKeysAreErased) {
  write(0, 3000, text_for(0));
  bench.checkpoint();
  write(10, 2990, "");
  bench.checkpoint();
  EXPECT_LT(bench.bytes_on_disk(), 100 * entry_size);
  expect_restored();
}

TEST_F(Chains, LoseTheKeysThatHaveExpiredThoughNothingTouchesThem) {
  shape.state<std::string>("state").time_to_live(1s);
  bench.start(shape);
  write(0, 3000, text_for(0));
  bench.checkpoint();
  bench.clock += 1000;
  for (int epoch = 0; epoch < 20; ++epoch) bench.checkpoint();
  EXPECT_LT(bench.bytes_on_disk(), 100 * entry_size);
}

}  // namespace
}  // namespace gale::test
