// What a state may be, how it changes between versions, and state that belongs to a task.
#include <unordered_map>

#include "unit/state/bench.hpp"

namespace gale::test {
namespace {

const Data some_row = Data::list({"key", 0});

template <class T>
void write_state(Bench& bench, const T& value) {
  BenchTask& task = bench.task_for(some_row.items());
  task.call(
      [&](const Context& context) { Keyed<T>(context, "state")[task.tuple(some_row.items())] = value; });
}

template <class T>
const T* read_state(Bench& bench) {
  BenchTask& task = bench.task_for(some_row.items());
  task.stores().begin_call();
  return Keyed<T>(task.context(), "state").find(task.tuple(some_row.items()));
}

template <class T>
void expect_kept(const std::string& name, const T& value) {
  Shape shape;
  shape.key({"a"}).state<T>("state");
  EXPECT_EQ(shape.to_data()["states"].items()[0]["type"].text(), name);
  Bench bench;
  bench.start(shape);
  write_state(bench, value);
  bench.checkpoint();
  bench.start(shape);
  EXPECT_TRUE(read_state<T>(bench) != nullptr && *read_state<T>(bench) == value) << name;
}

struct Account {
  std::string owner;
  std::optional<double> limit;

  auto fields() { return std::tie(owner, limit); }
  bool operator==(const Account&) const = default;
};

TEST(StateTypes, NumbersAndTextsComeBackAtTheirExtremes) {
  expect_kept("bool", true);
  expect_kept<std::int8_t>("int8", -128);
  expect_kept("int64", std::numeric_limits<std::int64_t>::min());
  expect_kept("uint64", std::numeric_limits<std::uint64_t>::max());
  expect_kept("float32", 0.1F);
  expect_kept("float64", -std::numeric_limits<double>::infinity());
  expect_kept("string", std::string("żółć\0\xff", 10));
}

TEST(StateTypes, ContainersAndRecordsComeBackHoweverTheyAreNested) {
  expect_kept("list of bool", std::vector{true, false});
  expect_kept("list of string", std::deque<std::string>{"", "a"});
  expect_kept("set of int32", std::multiset{3, 3, -1});
  expect_kept("optional optional any", std::optional<std::optional<Data>>(std::in_place, std::nullopt));
  expect_kept("(int32, (bool, string))", std::tuple(1, std::pair(false, std::string("b"))));
  expect_kept(
      "map of (string, list of (string, optional float64))",
      std::unordered_map<std::string, std::vector<Account>>{{"x", {{"a", 1.5}, {"b", {}}}}, {"y", {}}});
}

TEST(StateTypes, AnyValueComesBackAndNullIsNotTakenForRemoved) {
  expect_kept("any", Data());
  expect_kept("any", nested(GALE_MAX_NESTING));
  for_each_seed(50, [](std::uint64_t seed) {
    Random random(seed);
    expect_kept("any", random_value(random));
  });
}

TEST(StateTypes, ThatCouldNotBeReadBackAreRefusedWhenSaved) {
  std::uint32_t depth = storage::max_stored_nesting - 2;
  const auto go_deeper = [&] {
    while (depth < 200) expect_kept("any", nested(++depth));
  };
  EXPECT_THAT(go_deeper, throws("a state is nested deeper than the limit"));
}

class Migration : public testing::Test {
 protected:
  Migration() {
    Shape first;
    first.key({"a"}).state<int>("state");
    bench.start(first, 2);
    write_state(bench, 7);
    bench.checkpoint();
    shape.key({"a"});
  }

  Bench bench;
  Shape shape;
};

TEST_F(Migration, HappensOnceEvenToKeysThatNeverChangeAgain) {
  shape.state<std::string>("state").version(3).migrate(
      [](std::uint32_t from, Value old) { return fmt::format("{} from {}", old.integer(), from); });
  for (const std::uint32_t tasks : {2, 2, 5}) {
    bench.start(shape, tasks);
    EXPECT_THAT(read_state<std::string>(bench), testing::Pointee(std::string("7 from 1")));
    bench.checkpoint();
  }
}

TEST_F(Migration, ThatThrowsNamesTheStateAndTheVersion) {
  shape.state<int>("state").version(2).migrate([](std::uint32_t, Value) -> int { throw Error("too old"); });
  EXPECT_THAT([&] { bench.start(shape); },
              throws<Mismatch>("state 'state' cannot be migrated from version 1: too old"));
}

TEST_F(Migration, FindsAStateByNameAndStartsANewOneEmpty) {
  shape.state<int>("earlier");
  shape.state<int>("state");
  bench.start(shape, 2);
  EXPECT_THAT(read_state<int>(bench), testing::Pointee(7));
  for (BenchTask& task : bench.tasks)
    Keyed<int>(task.context(), "earlier").for_each([](const Key&, int) { ADD_FAILURE(); });
}

TEST_F(Migration, ToATimeToLiveStartsItOnceHoweverOftenTheTaskRestarts) {
  shape.state<int>("state").time_to_live(1s);
  bench.clock += 5000;
  bench.start(shape, 2);
  bench.checkpoint();
  bench.clock += 999;
  bench.start(shape, 2);
  EXPECT_THAT(read_state<int>(bench), testing::Pointee(7));
  bench.clock += 1;
  EXPECT_EQ(read_state<int>(bench), nullptr);
}

TEST(SlottedState, KeepsEachSlotApartAndSavesOnlyThoseThatChanged) {
  constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
  Shape shape;
  shape.key({"a"}).slotted_state<std::string>("state");
  Bench bench;
  const auto with_state = [&](const std::function<void(Slotted<std::string>, const Tuple&)>& use) {
    BenchTask& task = bench.task_for(some_row.items());
    task.call([&](const Context& context) { use({context, "state"}, task.tuple(some_row.items())); });
  };
  bench.start(shape, 2);
  with_state([](auto state, const Tuple& in) {
    for (const std::int64_t slot : {lowest, 0L, 1L}) state.at(in, slot) = std::string(1000, 'x');
  });
  bench.checkpoint();
  with_state([](auto state, const Tuple& in) { state.at(in, ~lowest) = "last"; });
  EXPECT_LT(bench.checkpoint(), 100);
  with_state([](auto state, const Tuple& in) { state.erase(in, 0); });
  bench.checkpoint();
  bench.start(shape, 7);
  std::map<std::int64_t, std::size_t> sizes;
  with_state([&](auto state, const Tuple&) {
    state.for_each(
        [&](const Key&, std::int64_t slot, const std::string& text) { sizes[slot] = text.size(); });
  });
  EXPECT_EQ(sizes, (decltype(sizes){{lowest, 1000}, {1, 1000}, {~lowest, 4}}));
}

using Numbers = std::multiset<int>;

void add_in_rows(BenchTask& task, Numbers& model, Random& random) {
  PerTask<Numbers> state(task.context(), "numbers");
  const std::uint32_t failed = random.below(6);
  for (std::uint32_t change = 0; change < 8; ++change) {
    task.at_row(change / 2);
    const int number = *state.change().insert(static_cast<int>(random.below(1000)));
    if (change / 2 < failed) model.insert(number);
  }
  task.stores().undo(failed);
}

TEST(TaskState, IsUndoneRestoredAndMergedIntoTheTasksThatRemain) {
  for_each_seed(20, [](std::uint64_t seed) {
    Random random(seed);
    Shape shape;
    shape.task_state<Numbers>("numbers").merge(
        [](Numbers& into, const Numbers& other) { into.insert(other.begin(), other.end()); });
    Bench bench;
    std::vector<Numbers> saved;
    for (int run = 0; run < 10; ++run) {
      std::vector<Numbers> model(random.between(1, 4));
      for (std::size_t rank = 0; rank < saved.size(); ++rank)
        model[rank % model.size()].insert(saved[rank].begin(), saved[rank].end());
      bench.start(shape, static_cast<std::uint32_t>(model.size()));
      for (BenchTask& task : bench.tasks) task.stores().expect_whole_undos();
      for (std::uint32_t left = random.below(15); left > 0; --left) {
        const std::uint32_t rank = random.below(model.size());
        bench.tasks[rank].call([&](const Context&) { add_in_rows(bench.tasks[rank], model[rank], random); });
        if (random.one_in(2)) continue;
        bench.checkpoint();
        saved = model;
      }
      for (std::size_t rank = 0; rank < model.size(); ++rank)
        ASSERT_EQ(PerTask<Numbers>(bench.tasks[rank].context(), "numbers").get(), model[rank]);
    }
  });
}

}  // namespace
}  // namespace gale::test
