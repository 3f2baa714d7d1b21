// Keyed state against a plain map, through failed rows, checkpoints, crashes and rescaling.
#include "unit/state/bench.hpp"

namespace gale::test {
namespace {

using Texts = std::vector<std::string>;

/// Pairs for the fields a and b. No two have the same `a`, unless both are the key.
std::vector<Data> random_keys(Random& random, bool both_fields) {
  constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
  std::vector<Data> firsts{lowest,
                           ~lowest,
                           0,
                           1,
                           true,
                           1.0,
                           "1",
                           Value::binary("1"),
                           "",
                           Data(),
                           std::string(1, '\0'),
                           "żółć",
                           "日本語のとても長いキー",
                           "fifteen letters",
                           "fifteen letters+",
                           nested(GALE_MAX_NESTING)};
  while (firsts.size() < 60) {
    const Data more = random_value(random);
    if (std::ranges::count(firsts, more) == 0) firsts.push_back(more);
  }
  std::vector<Data> keys;
  keys.reserve(firsts.size());
  for (std::size_t i = 0; i < firsts.size(); ++i)
    keys.push_back(Data::list({firsts[both_fields ? i / 2 : i], i}));
  return keys;
}

class KeyedTrial {
 public:
  explicit KeyedTrial(std::uint64_t seed)
      : random_(seed),
        both_fields_(seed % 2 == 0),
        lifetime_(seed % 3 == 0 ? 400 : 0),
        // Long texts make a round of the chain last several checkpoints.
        longest_text_(seed % 5 < 2 ? 20'000 : 10),
        keys_(random_keys(random_, both_fields_)) {
    auto& declared = shape_.key(both_fields_ ? Names{"b", "a"} : Names{"a"}).state<Texts>("texts");
    if (lifetime_ > 0) declared.time_to_live(lifetime_ * 1ms);
    restart();
  }

  void step() {
    bench_.clock += random_.below(10);
    if (random_.one_in(25)) {
      restart();
    } else if (random_.one_in(3)) {
      bench_.checkpoint();
      for (auto& [key, entry] : model_) entry.changed = false;
      saved_ = model_;
    } else {
      BenchTask& task = bench_.task_for(random_.pick(keys_).items());
      task.call([&](const Context& context) { run_rows(task, {context, "texts"}); });
    }
    if (random_.one_in(10)) check_all();
  }

 private:
  struct Entry {
    std::shared_ptr<const Texts> texts;
    Millis written = 0;
    bool changed = true;
  };
  using Model = std::map<std::size_t, Entry>;  ///< By the key's place in `keys_`.

  void restart() {
    if (random_.one_in(2)) tasks_ = random_.between(1, 7);
    if (both_fields_ && random_.one_in(3))
      grouped_by_ = random_.pick(std::vector<std::vector<std::uint32_t>>{{0}, {1}, {0, 1}, {1, 0}});
    bench_.start(shape_, tasks_, grouped_by_);
    model_ = saved_;
    check_all();
  }

  [[nodiscard]] const Texts* expected(std::size_t key) const {
    const auto entry = model_.find(key);
    if (entry == model_.end() || (lifetime_ > 0 && bench_.clock >= entry->second.written + lifetime_))
      return nullptr;
    return entry->second.texts.get();
  }

  void run_rows(BenchTask& task, Keyed<Texts> state) {
    std::vector<Model> before_row;
    for (std::uint32_t row = 0, rows = random_.between(1, 6); row < rows; ++row) {
      task.at_row(row);
      before_row.push_back(model_);
      for (std::uint32_t left = random_.below(4); left > 0; --left) {
        const std::size_t key = random_.below(random_.one_in(2) ? 4 : keys_.size());
        if (&bench_.task_for(keys_[key].items()) == &task) touch(state, task.tuple(keys_[key].items()), key);
      }
    }
    if (!random_.one_in(3)) return;
    const std::uint32_t failed = random_.below(before_row.size());
    task.stores().undo(failed);
    model_ = before_row[failed];
  }

  void touch(Keyed<Texts>& state, const Tuple& in, std::size_t key) {
    ASSERT_EQ(state.find(in) == nullptr, expected(key) == nullptr);
    Texts texts = expected(key) != nullptr ? *expected(key) : Texts();
    const std::string text = std::to_string(random_.bits()) + std::string(random_.below(longest_text_), 'x');
    switch (random_.below(5)) {
      case 0:
        state.erase(in);
        model_.erase(key);
        return;
      case 1: state[in] = texts = {text}; break;
      case 2:
        state[state.key_of(in)].push_back(text);
        texts.push_back(text);
        break;
      default: state.append(in, text); texts.push_back(text);
    }
    model_[key] = {std::make_shared<Texts>(std::move(texts)), bench_.clock};
  }

  [[nodiscard]] std::size_t place_of(const Key& key) const {
    const auto is_it = [&](const Data& known) { return known.items()[0] == key[key.size() - 1]; };
    const std::size_t place =
        both_fields_ ? key[0].integer() : std::ranges::find_if(keys_, is_it) - keys_.begin();
    EXPECT_TRUE(is_it(keys_.at(place)));
    return place;
  }

  void check_all() {
    std::multiset<std::size_t> all;
    std::multiset<std::size_t> changed;
    for (BenchTask& task : bench_.tasks) {
      task.call([&](const Context& context) {
        const Keyed<Texts> state(context, "texts");
        state.for_each([&](const Key& key, const Texts& texts) {
          const std::size_t place = *all.insert(place_of(key));
          EXPECT_EQ(&bench_.task_for(keys_[place].items()), &task);
          EXPECT_TRUE(expected(place) != nullptr && *expected(place) == texts) << "key " << place;
        });
        state.for_each_changed([&](const Key& key, const Texts&) { changed.insert(place_of(key)); });
      });
    }
    for (std::size_t key = 0; key < keys_.size(); ++key) {
      const bool is_live = expected(key) != nullptr;
      ASSERT_EQ(all.count(key), is_live ? 1 : 0) << "key " << key;
      ASSERT_EQ(changed.count(key), is_live && model_.at(key).changed ? 1 : 0) << "key " << key;
    }
  }

  Random random_;
  bool both_fields_;
  Millis lifetime_;
  std::size_t longest_text_;
  std::vector<Data> keys_;
  Shape shape_;
  Bench bench_;
  std::uint32_t tasks_ = 1;
  std::vector<std::uint32_t> grouped_by_{0};
  Model model_;
  Model saved_;
};

TEST(KeyedState, IsAPlainMapThroughUndoExpiryCrashesAndRescaling) {
  for_each_seed(30, [](std::uint64_t seed) {
    KeyedTrial trial(seed);
    for (int step = 0; step < 300 && !testing::Test::HasFailure(); ++step) trial.step();
  });
}

}  // namespace
}  // namespace gale::test
