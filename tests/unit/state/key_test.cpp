// Keys, the index that finds them, and the names that states are opened by.
#include "unit/state/bench.hpp"

namespace gale::test {
namespace {

TEST(KeyedState, TakesBothZerosForOneKey) {
  Shape shape;
  shape.key({"a"}).state<int>("count");
  Bench bench;
  bench.start(shape, 7);
  for (const double zero : {0.0, -0.0}) {
    const Data row = Data::list({zero, 0});
    BenchTask& task = bench.task_for(row.items());
    task.call([&](const Context& context) {
      EXPECT_EQ(++Keyed<int>(context, "count")[task.tuple(row.items())], std::signbit(zero) ? 2 : 1);
    });
  }
}

TEST(KeyedState, ThatIsOpenedUnderAnotherNameOrTypeSaysWhatToDeclare) {
  Shape shape;
  shape.state<int>("count");
  Bench bench;
  bench.start(shape);
  const Context context = bench.tasks[0].context();
  EXPECT_THAT([&] { return Keyed<int>(context, "sum"); },
              throws<std::invalid_argument>("state<int32>(\"sum\")"));
  EXPECT_THAT([&] { return Keyed<double>(context, "count"); },
              throws<std::invalid_argument>("state<float64>"));
  EXPECT_THAT([&] { return Timers(context); }, throws<std::invalid_argument>("must declare timers()"));
}

TEST(Key, OutlivesTheValuesThatItWasMadeOf) {
  for_each_seed(200, [](std::uint64_t seed) {
    const auto fields = [seed] {
      Random random(seed);
      std::vector<Data> all(seed % 3);
      for (Data& field : all) field = random_value(random);
      return Data::list(all);
    };
    std::optional<Key> first(std::in_place, detail::KeyView(fields().items()));
    Key copy;
    copy = *first;
    first.reset();
    const Data again = fields();
    ASSERT_EQ(copy.size(), again.size);
    for (std::size_t i = 0; i < copy.size(); ++i) EXPECT_EQ(copy[i], again.items()[i]);
    EXPECT_TRUE(copy == detail::KeyView(again.items()));
    EXPECT_EQ(copy.hash(), detail::KeyView(again.items()).hash());
  });
}

TEST(KeyIndex, FindsWhatIsInItHoweverHashesCollideOrWrapAround) {
  for_each_seed(30, [](std::uint64_t seed) {
    Random random(seed);
    std::vector<std::uint32_t> hashes(200);
    for (std::uint32_t& hash : hashes)
      hash = (random.one_in(2) ? ~0U : 0) ^ (random.below(1U << 31U) >> random.below(32));
    detail::KeyIndex index;
    std::set<std::uint32_t> present;
    for (int step = 0; step < 2000; ++step) {
      const std::uint32_t number = random.below(hashes.size());
      const bool was_there = present.erase(number) > 0;
      ASSERT_EQ(index.find(hashes[number], [&](std::uint32_t found) { return found == number; }),
                was_there ? number : detail::KeyIndex::none);
      was_there ? index.remove(hashes[number], number)
                : index.add(hashes[number], *present.insert(number).first);
    }
  });
}

}  // namespace
}  // namespace gale::test
