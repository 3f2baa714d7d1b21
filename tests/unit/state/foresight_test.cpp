// Keyed state through long batches, in which it looks ahead and its log of changes starts over.
#include "unit/state/bench.hpp"

namespace gale::test {
namespace {

class ForesightTrial {
 public:
  explicit ForesightTrial(std::uint64_t seed)
      : random_(seed), both_fields_(seed % 2 == 0), undoes_all_(seed % 3 == 0) {
    shape_.key(both_fields_ ? Names{"a", "b"} : Names{"a"}).state<std::int64_t>("sums");
    bench_.start(shape_);
    if (undoes_all_) task().stores().expect_whole_undos();
  }

  void run_batch() {
    std::vector<std::uint32_t> numbers(random_.between(1, 900));
    std::vector<Data> values;
    for (std::uint32_t& number : numbers) {
      number = random_.one_in(20) ? 0 : random_.below(4000);
      values.insert(values.end(), {key_of(number), Data(both_fields_ ? number : random_.below(9))});
    }
    const Data all = Data::list(values);
    task().call([&](const Context& context) {
      execute({context, "sums"}, numbers,
              {sizeof(gale_batch), 0, 1, static_cast<std::uint32_t>(numbers.size()), 2, all.items().data()});
    });
    if (random_.one_in(3)) bench_.checkpoint();
  }

  void expect_as_modelled() {
    std::map<std::int64_t, std::size_t> found;
    std::map<std::int64_t, std::size_t> modelled;
    Keyed<std::int64_t>(task().context(), "sums").for_each([&](const Key&, std::int64_t sum) {
      ++found[sum];
    });
    for (const auto& [number, sum] : model_) ++modelled[sum];
    EXPECT_EQ(found, modelled);
  }

 private:
  /// 0 is the empty string, which is also the key of an entry that was freed.
  static Data key_of(std::uint32_t number) {
    if (number % 3 == 1) return number;
    return number == 0 ? std::string() : std::string(number % 30, 'k') + std::to_string(number);
  }
  BenchTask& task() { return bench_.tasks.front(); }

  void execute(Keyed<std::int64_t> sums, const std::vector<std::uint32_t>& numbers, const gale_batch& batch) {
    const auto before_batch = model_;
    for (std::uint32_t row = 0; row < batch.rows; ++row) {
      if (row % detail::Store::rows_ahead == 0)
        task().stores().look_ahead(batch, row, std::min(batch.rows, row + detail::Store::rows_ahead));
      task().at_row(row);
      const Tuple in(nullptr, batch, row);
      const std::int64_t* found = sums.find(in);
      ASSERT_EQ(found != nullptr ? *found : 0, model_.contains(numbers[row]) ? model_[numbers[row]] : 0);
      if (row + 1 == batch.rows && random_.one_in(2)) {
        for (std::uint32_t changes = random_.between(1, 600); changes > 0; --changes) ++sums[in];
        task().stores().undo(undoes_all_ ? 0 : row);
        if (undoes_all_) model_ = before_batch;
      } else if (random_.one_in(5)) {
        sums.erase(in);
        model_.erase(numbers[row]);
      } else {
        ASSERT_EQ(sums[in] += row + 1, model_[numbers[row]] += row + 1);
      }
    }
  }

  Random random_;
  bool both_fields_;
  bool undoes_all_;
  Shape shape_;
  Bench bench_;
  std::map<std::uint32_t, std::int64_t> model_;
};

TEST(Keyed, ActsAsAMapThroughLongBatchesWithManyKeys) {
  for_each_seed(12, [](std::uint64_t seed) {
    ForesightTrial trial(seed);
    for (int batch = 0; batch < 40; ++batch) trial.run_batch();
    trial.expect_as_modelled();
  });
}

TEST(Keyed, UndoesHalfAMillionChangesOfOneRow) {
  Shape shape;
  shape.key({"a"}).state<std::int64_t>("sums");
  Bench bench;
  bench.start(shape);
  BenchTask& task = bench.tasks.front();
  task.call([&](const Context& context) {
    Keyed<std::int64_t> sums(context, "sums");
    const Key key(std::array{Value(1)});
    sums[key] = 7;
    task.at_row(1);
    for (int change = 0; change < 500'000; ++change) ++sums[key];
    task.stores().undo(1);
    EXPECT_EQ(sums[key], 7);
  });
}

}  // namespace
}  // namespace gale::test
