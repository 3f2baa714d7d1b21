// Groupings and batches, seen in the frames that one executor's emits turn into.
#include <numeric>
#include <set>

#include "routing/router.hpp"
#include "simulation/simulator/acks.hpp"
#include "unit/engine/fixtures.hpp"
#include "wire/batch.hpp"

namespace gale::test {
namespace {

topology::Plan plan_of(GroupingType grouping, std::uint32_t tasks, std::uint32_t width) {
  topology::Plan plan = PlanBuilder(2, 1).spout("in").bolt("out", tasks).edge("in", "out", grouping).build();
  plan.components[0].streams[0].fields.resize(width);
  for (std::uint32_t& position : plan.edges[0].key) position = width - 1;
  return plan;
}

/// The executor of `in`, task 1, with ample credit from `out`, whose tasks count from 2.
class Sender {
 public:
  /// Tuples have `width` fields. The key is the last, and a count of the emits comes before it.
  Sender(GroupingType grouping, std::uint32_t tasks, std::uint32_t width = 2, routing::Choosers choosers = {})
      : width_(width),
        layout_(plan_of(grouping, tasks, width)),
        choosers_(std::move(choosers)),
        outbox_(layout_, 0, 1, outlet, 1),
        router_(layout_, 0, outbox_, choosers_) {
    for (std::uint32_t executor = 1; executor <= tasks; ++executor) {
      wire::Buffer credit = wire::start_frame({.kind = wire::Kind::credit, .from = executor});
      credit.put(wire::Credit{0, 1U << 30U});
      outbox_.accept_credit(std::move(credit).release());
    }
  }

  void emit(Value key, wire::Roots roots = {}, std::uint32_t direct_task = 0) {
    std::vector<Value> row(width_, emitted_++);
    row.back() = key;
    emit_rows(row, 1, roots, direct_task);
  }

  void emit_rows(Values values, std::uint32_t rows, wire::Roots roots = {}, std::uint32_t direct_task = 0) {
    const gale_emit request{.size = sizeof request,
                            .direct_task = direct_task,
                            .rows = rows,
                            .width = static_cast<std::uint32_t>(values.size() / rows),
                            .values = values.data()};
    router_.emit(1, request, roots);
  }

  void flush() { outbox_.flush(); }

  /// The keys that each task got since the last call. Task 0 stands for all.
  std::map<std::uint32_t, std::vector<Data>> deliveries() {
    flush();
    std::map<std::uint32_t, std::vector<Data>> keys;
    wire::Batch batch;
    for (const wire::Frame& frame : std::exchange(outlet.frames, {})) {
      batch.read(frame);
      for (std::size_t i = width_ - 1; i < batch.values().size(); i += width_)
        keys[batch.head().task].emplace_back(batch.values()[i]);
    }
    return keys;
  }

  /// How many of `count` tuples each task gets, if their keys are numbers below `keys`.
  std::map<std::uint32_t, std::size_t> shares(int count, int keys) {
    for (int i = 0; i < count; ++i) emit(i % keys);
    std::map<std::uint32_t, std::size_t> counts;
    for (const auto& [task, got] : deliveries()) counts[task] = got.size();
    return counts;
  }

  RecordingOutlet outlet;

 private:
  std::uint32_t width_;
  topology::Layout layout_;
  routing::Choosers choosers_;
  routing::Outbox outbox_;
  routing::Router router_;
  int emitted_ = 0;
};

using testing::Pair;

TEST(Grouping, ShuffleAndNoneAreExactlyEvenAtFirst) {
  for (const GroupingType grouping : {GroupingType::shuffle, GroupingType::none}) {
    EXPECT_THAT(Sender(grouping, 3).shares(300, 1), ElementsAre(Pair(2, 100), Pair(3, 100), Pair(4, 100)));
  }
}

TEST(Grouping, ShuffleDealsOneByOneAtLowRatesHoweverLongItRuns) {
  Sender sender(GroupingType::shuffle, 3);
  for (std::uint32_t i = 0; i < 3000; ++i)
    ASSERT_THAT(sender.shares(1, 1), ElementsAre(Pair(2 + (i % 3), 1)));
}

TEST(Grouping, ShuffleDealsHandsAtHighRatesAndStaysWithinOnePercentOfEven) {
  Sender sender(GroupingType::shuffle, 3);
  std::map<std::uint32_t, std::size_t> totals;
  for (int burst = 1; burst <= 30; ++burst) {
    for (const auto& [task, count] : sender.shares(999, 1)) {
      EXPECT_NEAR(static_cast<double>(totals[task] += count), burst * 333, burst * 3.33);
    }
  }
  EXPECT_LT(sender.shares(3, 1).size(), 3);
}

TEST(Grouping, LocalOrShuffleStaysInItsWorkerIfItCan) {
  EXPECT_THAT(Sender(GroupingType::local_or_shuffle, 4).shares(100, 1),
              ElementsAre(Pair(3, 50), Pair(5, 50)));
  EXPECT_THAT(Sender(GroupingType::local_or_shuffle, 1).shares(100, 1), ElementsAre(Pair(2, 100)));
}

TEST(Grouping, GlobalGoesToTheLowestTask) {
  EXPECT_THAT(Sender(GroupingType::global, 3).shares(10, 10), ElementsAre(Pair(2, 10)));
}

TEST(Grouping, AllIsEncodedOnceForEveryTask) {
  EXPECT_THAT(Sender(GroupingType::all, 3).shares(10, 10), ElementsAre(Pair(0, 10)));
}

TEST(Grouping, FieldsSendsEqualKeysOfAnyTypeToOneTaskFromAnySender) {
  Sender one(GroupingType::fields, 7);
  Sender other(GroupingType::fields, 7);
  const auto expect_together = [&](Value a, Value b) {
    one.emit(a);
    other.emit(nullptr);  // So that the two differ in the fields that are not the key.
    other.deliveries();
    other.emit(b);
    const auto first = one.deliveries();
    ASSERT_EQ(first.size(), 1);
    EXPECT_THAT(other.deliveries(), ElementsAre(testing::Key(first.begin()->first)));
  };
  for_each_seed(200, [&](std::uint64_t seed) {
    Random random(seed);
    const Data key = random_value(random);
    expect_together(key, Data(Value(key)));
    expect_together(Data::map({{"a", key}, {"b", 0.0}}), Data::map({{"b", -0.0}, {"a", key}}));
  });
}

TEST(Grouping, FieldsSpreadsSimilarKeysEvenly) {
  for (const char* pattern : {"{}", "user-{:04}", "a rather long prefix that all keys share, and then {}"}) {
    Sender sender(GroupingType::fields, 7);
    for (int i = 0; i < 7000; ++i) sender.emit(fmt::format(fmt::runtime(pattern), i));
    const auto keys = sender.deliveries();
    for (std::uint32_t task = 2; task < 9; ++task)
      EXPECT_NEAR(static_cast<double>(keys.at(task).size()), 1000, 150);
  }
  for (const auto& [task, share] : Sender(GroupingType::fields, 7).shares(7000, 7000)) {
    EXPECT_NEAR(static_cast<double>(share), 1000, 150);
  }
}

TEST(Grouping, PartialKeySplitsAHotKeyBetweenExactlyTwoTasks) {
  for (std::uint32_t tasks = 2; tasks < 8; ++tasks) {
    EXPECT_THAT(Sender(GroupingType::partial_key, tasks).shares(100, 1),
                ElementsAre(Pair(testing::_, 50), Pair(testing::_, 50)));
  }
}

TEST(Grouping, DirectGoesToTheNamedTaskIfItSubscribes) {
  Sender sender(GroupingType::direct, 3);
  for (const std::uint32_t task : {1, 3, 5}) sender.emit(task, {}, task);
  EXPECT_THAT(sender.deliveries(), ElementsAre(Pair(3, ElementsAre(Value(3)))));
  EXPECT_THAT([&] { sender.emit(0); }, throws("each emit must name a task"));
  EXPECT_THAT([] { Sender(GroupingType::shuffle, 3).emit(0, {}, 2); },
              throws("does not subscribe with a direct"));
}

TEST(Grouping, CustomGoesToTheChosenRanksOrNowhereIfOneIsOutOfRange) {
  struct FirstAndKey : routing::Chooser {
    std::span<const std::uint32_t> choose(std::uint32_t /*source_task*/, Values tuple) override {
      return ranks = {0, static_cast<std::uint32_t>(tuple[1].integer())};
    }
    std::array<std::uint32_t, 2> ranks{};
  };
  routing::Choosers choosers;
  choosers[0] = std::make_unique<FirstAndKey>();
  Sender sender(GroupingType::custom, 3, 2, std::move(choosers));
  sender.emit(2);
  EXPECT_THAT([&] { sender.emit(3); }, throws("chose rank 3, but 'out' has 3 tasks"));
  EXPECT_THAT(sender.deliveries(),
              ElementsAre(Pair(2, ElementsAre(Value(2))), Pair(4, ElementsAre(Value(2)))));
}

TEST(Grouping, SendsRowsEmittedTogetherWhereItSendsThemOneByOne) {
  for_each_seed(60, [](std::uint64_t seed) {
    using enum GroupingType;
    Random random(seed);
    const GroupingType grouping = random.pick(std::array{shuffle, fields, fields, partial_key, all, global});
    const std::uint32_t tasks = random.one_in(4) ? 100 : random.between(1, 5);
    const std::uint32_t width = random.between(1, 3);
    Sender singly(grouping, tasks, width);
    Sender together(grouping, tasks, width);
    const std::uint32_t rows = random.between(1, 300);
    std::vector<Data> values(std::size_t{width} * rows);
    for (std::uint32_t row = 0; row < rows; ++row) {
      singly.emit(values[(width * (row + 1)) - 1] = random_value(random, seed % 2));
    }
    together.emit_rows(Data::list(values).items(), rows);
    EXPECT_TRUE(together.deliveries() == singly.deliveries());
  });
}

TEST(Batch, KeepsNoTraceOfARefusedEmit) {
  Sender sender(GroupingType::shuffle, 1);
  const wire::Root root = wire::make_root(1, 0, 1, false);
  sender.emit("before");
  EXPECT_THAT([&] { sender.emit_rows(std::vector<Value>(3), 1, {&root, 1}); },
              throws("but the number of values emitted is 3"));
  EXPECT_THAT([&] { sender.emit(nested(65), {&root, 1}); }, throws<Reject>("limit of 64"));
  EXPECT_THAT([&] { sender.emit(std::string(GALE_MAX_TUPLE_BYTES, 'x'), {&root, 1}); },
              throws<Reject>("16 MiB"));
  sender.emit(nested(64));
  EXPECT_THAT(sender.deliveries(), ElementsAre(Pair(2, ElementsAre(Value("before"), nested(64)))));
  EXPECT_THAT(sender.outlet.for_ackers, IsEmpty());
}

using Row = std::pair<Data, std::vector<wire::Root>>;

std::vector<Row> emit_random_rows(Sender& sender, Random& random, std::uint32_t count) {
  std::vector<Row> rows;
  std::vector<wire::Root> roots;
  for (; count > 0; --count) {
    if (random.one_in(3)) {
      roots.resize(random.below(4));
      std::iota(roots.begin(), roots.end(),
                wire::make_root(1, (random.below(6) - 3) % wire::max_slots, 1, false));
    }
    if (roots.size() == 1 && count % 40 < 20) ++roots.front();
    rows.emplace_back(random_value(random, 2), roots);
    sender.emit(rows.back().first, roots);
  }
  sender.flush();
  return rows;
}

TEST(Batch, CarriesEachRowInOrderWithItsRootsAndTheEdgesThatTheAckerIsTold) {
  for_each_seed(30, [](std::uint64_t seed) {
    Random random(seed);
    Sender sender(GroupingType::shuffle, 1);
    const std::vector<Row> sent = emit_random_rows(sender, random, random.between(1, 1500));
    std::vector<Row> received;
    std::map<wire::Root, std::uint64_t> sums;
    wire::Batch batch;
    for (const wire::Frame& frame : sender.outlet.frames) {
      batch.read(frame);
      std::uint32_t row = 0;
      for (const wire::Run& run : batch.runs()) {
        for (std::uint32_t i = 0; i < run.rows; ++i, ++row) {
          const wire::Descent descent = batch.descent(run).from_row(i);
          const wire::Roots roots = descent.roots();
          received.emplace_back(batch.values()[(2 * row) + 1], std::vector(roots.begin(), roots.end()));
          for (const wire::Root root : roots)
            sums[root] ^= wire::edges_of(batch.head().seed, 2, row, row + 1);
        }
      }
    }
    EXPECT_TRUE(received == sent);
    for (const wire::Frame& frame : sender.outlet.for_ackers) {
      for (const wire::Ack& ack : sim::acks_in(frame)) sums[ack.root] ^= ack.edges;
    }
    EXPECT_THAT(sums, testing::Each(Pair(testing::_, 0)));
  });
}

/// Reads it from memory of its exact size, so that a sanitizer sees any step beyond.
bool is_readable(std::string_view bytes) {
  const std::vector<char> exact(bytes.begin(), bytes.end());
  wire::Batch batch;
  try {
    batch.read({nullptr, {exact.data(), exact.size()}});
  } catch (const Error&) {
    return false;
  }
  EXPECT_EQ(Data(Value::list(batch.values())), Value::list(batch.values()));
  for (const wire::Run& run : batch.runs()) {
    const wire::Roots roots = batch.descent(run).several;
    EXPECT_LE(std::set(roots.begin(), roots.end()).size(), bytes.size() / sizeof(wire::Root));
  }
  return true;
}

TEST(Batch, IsRefusedIfCutShortOrLengthenedAndSurvivesAnyMutation) {
  for_each_seed(20, [](std::uint64_t seed) {
    Random random(seed);
    Sender sender(GroupingType::shuffle, 1);
    emit_random_rows(sender, random, 6);
    const std::string whole(sender.outlet.frames.at(0).bytes);
    ASSERT_TRUE(is_readable(whole));
    EXPECT_FALSE(is_readable(whole + '\0'));
    for (std::size_t size = 0; size < whole.size(); size += random.between(1, 9)) {
      EXPECT_FALSE(is_readable(whole.substr(0, size)));
    }
    int refused = 0;
    for (int mutation = 0; mutation < 300; ++mutation) {
      std::string bytes = whole;
      for (int i = 0; i < 3; ++i) bytes[random.below(bytes.size())] = static_cast<char>(random.bits());
      refused += is_readable(bytes) ? 0 : 1;
    }
    EXPECT_GT(refused, 0);
  });
}

}  // namespace
}  // namespace gale::test
