// What leaves an outbox under exactly-once, and which ids a spout hears of.
#include "executor/emitted_ids.hpp"
#include "routing/router.hpp"
#include "unit/engine/fixtures.hpp"
#include "wire/batch.hpp"

namespace gale::test {
namespace {

/// Task 1 emits to tasks 2, 3 and 4. Each row has its number, which is also in its root.
class OutboxTrial {
 public:
  explicit OutboxTrial(std::uint64_t seed) : random_(seed), holds_(seed % 2 == 0) { give_credit(); }

  void call() {
    const std::size_t frames = outlet_.frames.size();
    std::vector<std::size_t> before_row;
    for (std::uint32_t row = 0, rows = random_.between(1, 5); row < rows; ++row) {
      before_row.push_back(rows_.size());
      if (holds_ && random_.one_in(3)) held_.push_back(++last_owner_);
      for (std::uint32_t left = random_.below(8); left > 0; --left) emit(row);
    }
    if (random_.one_in(2)) {
      const std::uint32_t failed = random_.below(before_row.size());
      outbox_.undo_attempts(failed);
      rows_.resize(before_row[failed]);
    }
    EXPECT_EQ(outlet_.frames.size(), frames);
    outbox_.end_attempts();
    while (!held_.empty() && random_.one_in(2)) judge(random_.below(held_.size()));
    if (random_.one_in(3)) outbox_.flush();
    if (random_.one_in(3)) give_credit();
  }

  void expect_only_what_stands() {
    while (!held_.empty()) judge(0);
    EXPECT_EQ(outbox_.bytes_in_escrow(), 0);
    give_credit(1U << 30U);
    outbox_.flush();
    std::map<std::uint32_t, std::vector<std::int64_t>> expected;
    for (const Row& row : rows_) expected[row.task].push_back(row.number);
    EXPECT_EQ(received(), expected);
  }

 private:
  struct Row {
    std::uint32_t task;
    std::int64_t number;
    routing::Escrow::Owner owner;
  };

  static topology::Plan plan() {
    topology::Plan plan =
        PlanBuilder(1, 1).bolt("a").bolt("b", 2, 3).edge("a", "b", GroupingType::direct).build();
    plan.guarantee = topology::Guarantee::exactly_once;
    plan.components[0].streams[0].fields = {"number", "payload"};
    return plan;
  }

  /// Neighbours share one, so that runs of rows are cut too.
  static wire::Root root_for(std::int64_t number) {
    return number % 7 == 0 ? 0 : wire::numbered_root(wire::origin_of(1, 0), number / 5);
  }

  void emit(std::uint32_t row) {
    const Row sent{random_.between(2, 4), ++last_number_,
                   held_.empty() || random_.one_in(3) ? 0 : random_.pick(held_)};
    const std::string payload(random_.one_in(4) ? random_.below(90'000) : 0, 'x');
    const std::array<Value, 2> values{sent.number, payload};
    const wire::Root root = root_for(sent.number);
    outbox_.own(sent.owner);
    outbox_.attempt(row);
    router_.emit(
        1,
        {.size = sizeof(gale_emit), .direct_task = sent.task, .rows = 1, .width = 2, .values = values.data()},
        {&root, root != 0 ? 1U : 0U});
    rows_.push_back(sent);
  }

  void judge(std::size_t place) {
    const bool stands = !random_.one_in(3);
    outbox_.judge(held_[place], stands);
    if (!stands) std::erase_if(rows_, [&](const Row& row) { return row.owner == held_[place]; });
    held_.erase(held_.begin() + static_cast<std::ptrdiff_t>(place));
  }

  void give_credit(std::uint32_t window = 0) {
    for (std::uint32_t executor = 1; executor <= 2; ++executor) {
      wire::Buffer credit = wire::start_frame({.kind = wire::Kind::credit, .from = executor});
      credit.put(wire::Credit{0, window != 0 ? window : 1U << random_.below(26)});
      outbox_.accept_credit(std::move(credit).release());
    }
  }

  std::map<std::uint32_t, std::vector<std::int64_t>> received() {
    std::map<std::uint32_t, std::vector<std::int64_t>> numbers;
    wire::Batch batch;
    for (const wire::Frame& frame : outlet_.frames) {
      batch.read(frame);
      Values rest = batch.values();
      for (const wire::Run& run : batch.runs()) {
        for (std::uint32_t row = 0; row < run.rows; ++row, rest = rest.subspan(2)) {
          numbers[batch.head().task].push_back(rest[0].integer());
          EXPECT_EQ(batch.descent(run).from_row(row).root, root_for(rest[0].integer()));
        }
      }
      EXPECT_TRUE(rest.empty());
    }
    return numbers;
  }

  Random random_;
  bool holds_;
  topology::Layout layout_{plan()};
  RecordingOutlet outlet_;
  routing::Outbox outbox_{layout_, 0, 1, outlet_, 1};
  routing::Router router_{layout_, 0, outbox_, {}};
  std::vector<Row> rows_;  ///< Those that were neither undone nor dropped.
  std::vector<routing::Escrow::Owner> held_;
  routing::Escrow::Owner last_owner_ = 0;
  std::int64_t last_number_ = 0;
};

TEST(Attempts, LeaveInOrderUnlessUndoneOrDroppedWithTheirHeldInput) {
  for_each_seed(100, [](std::uint64_t seed) {
    OutboxTrial trial(seed);
    for (int call = 0; call < 30; ++call) trial.call();
    trial.expect_only_what_stands();
  });
}

TEST(EmittedIds, ComeBackInOrderOnceCommittedAndAreFoundByNumberUntilThen) {
  for_each_seed(50, [](std::uint64_t seed) {
    Random random(seed);
    executor::EmittedIds ids;
    std::vector<std::uint64_t> all;
    std::vector<std::uint64_t> taken;
    std::size_t sealed = 0;
    std::size_t committed = 0;
    for (int step = 0; step < 500; ++step) {
      const std::size_t most = random.below(6);
      const std::size_t due = std::min(committed, taken.size() + most);
      switch (random.below(8)) {
        case 0:
          ids.seal();
          sealed = all.size();
          break;
        case 1:
          ids.commit();
          committed = sealed;
          break;
        case 2:
          ids.take_committed(&taken, most);
          ASSERT_EQ(taken, std::vector(all.begin(), all.begin() + due));
          break;
        default:
          ids.add(
              all.emplace_back(all.empty() || random.one_in(4) ? random.below(6) - 3ULL : all.back() + 1));
      }
      ASSERT_EQ(std::tuple(ids.next_number(), ids.size(), ids.has_unsealed()),
                std::tuple(all.size(), all.size() - taken.size(), sealed < all.size()));
      if (all.empty()) continue;
      const std::size_t number = random.below(all.size());
      ASSERT_EQ(ids.id_of(number), number < taken.size() ? std::nullopt : std::optional(all[number]));
    }
  });
}

TEST(EmittedIds, ThatAreConsecutiveTakeNoRoom) {
  executor::EmittedIds ids;
  for (std::uint64_t id = 5; id < 1000; ++id) ids.add(id);
  EXPECT_EQ(ids.ranges(), 1);
}

}  // namespace
}  // namespace gale::test
