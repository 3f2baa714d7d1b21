#include "acker/acker.hpp"

#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

class Acker : public testing::Test {
 protected:
  static wire::Root root(std::uint32_t generation, std::uint32_t slot = 0, std::uint32_t task = 1) {
    return wire::make_root(task, slot, generation, false);
  }

  void init(const std::vector<wire::Ack>& acks) { send(wire::Kind::inits, acks); }
  void ack(const std::vector<wire::Ack>& acks) { send(wire::Kind::acks, acks); }

  void fail(wire::Root failed, std::string_view cause) {
    wire::Buffer frame = wire::start_frame({.kind = wire::Kind::failure});
    frame.put(failed);
    frame.append(cause);
    acker_.deliver(std::move(frame).release());
  }

  /// Since the last call, each as "task.slot.generation cause", with "ok" for an ack.
  std::vector<std::string> verdicts() {
    acker_.flush();
    std::vector<std::string> heard;
    for (const wire::Frame& frame : std::exchange(outlet_.frames, {})) {
      const wire::Header header = wire::header_of(frame.bytes);
      for (wire::Reader body = wire::body_of(frame); !body.rest().empty();) {
        const auto judged = body.get<wire::Root>();
        EXPECT_EQ(std::pair(header.incarnation, header.to),
                  std::pair(9U, layout_.executor_of(wire::task_of(judged))));
        heard.push_back(fmt::format(
            "{}.{}.{} {}", wire::task_of(judged), wire::slot_of(judged), wire::generation_of(judged),
            header.kind == wire::Kind::failure ? body.take(body.rest().size()) : "ok"));
      }
    }
    return heard;
  }

 private:
  void send(wire::Kind kind, const std::vector<wire::Ack>& acks) {
    wire::Buffer frame = wire::start_frame({.kind = kind});
    frame.put_all<wire::Ack>(acks);
    acker_.deliver(std::move(frame).release());
  }

  topology::Layout layout_{PlanBuilder(1, 1).spout("in", 2, 3).build()};
  RecordingOutlet outlet_;
  acker::Acker acker_{layout_, 9, outlet_};
};

TEST_F(Acker, GivesOneVerdictWhenTheLastMessageOfATreeComesInAnyOrder) {
  std::uint32_t generation = 0;
  for_each_seed(200, [&](std::uint64_t seed) {
    Random random(seed);
    // The first is the init. Each other acks one tuple, and has its children's edges too.
    std::vector<std::uint64_t> messages(random.between(1, 12));
    for (std::size_t tuple = 1; tuple < messages.size(); ++tuple) {
      messages[tuple] = random.bits();
      messages[random.below(tuple)] ^= messages[tuple];
    }
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < messages.size(); ++i) order.insert(order.begin() + random.below(i + 1), i);
    ++generation;
    for (const std::size_t i : order) {
      ASSERT_THAT(verdicts(), IsEmpty());
      i == 0 ? init({{root(generation), messages[i]}}) : ack({{root(generation), messages[i]}});
    }
    EXPECT_THAT(verdicts(), ElementsAre(fmt::format("1.0.{} ok", generation)));
  });
}

TEST_F(Acker, GivesNoVerdictBeforeTheInitEvenIfTheAcksCancel) {
  ack({{root(1), 5}});
  ack({{root(1), 5}});
  EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(Acker, JudgesAFrameAsAWhole) {
  init({{root(1), 5}});
  ack({{root(1), 5}, {root(1), 6}});
  EXPECT_THAT(verdicts(), IsEmpty());
  ack({{root(1), 6}, {root(1), 0}});
  EXPECT_THAT(verdicts(), ElementsAre("1.0.1 ok"));
}

TEST_F(Acker, TakesARangeAsAnAckForEachOfItsRows) {
  const wire::AckRange range{0, 10, 3, root(1, 5), wire::edge_source(99, 2)};
  const auto as_acks = std::bit_cast<std::array<wire::Ack, 2>>(range);
  init({as_acks.begin(), as_acks.end()});
  ack({{root(1, 6), wire::edges_of(99, 2, 11, 12)}, {root(1, 7), wire::edges_of(99, 2, 11, 12)}});
  EXPECT_THAT(verdicts(), ElementsAre("1.6.1 ok"));
  ack({as_acks.begin(), as_acks.end()});
  EXPECT_THAT(verdicts(), ElementsAre("1.5.1 ok"));
}

TEST_F(Acker, KeepsTasksAndSlotsApartAndAddressesEachSpoutsExecutor) {
  const wire::Root last_slot = root(1, wire::max_slots - 1, 3);
  init({{root(1, 0, 1), 5}, {root(1, 1, 1), 5}, {root(1, 0, 2), 5}, {last_slot, 5}});
  ack({{last_slot, 5}, {root(1, 1, 1), 5}});
  EXPECT_THAT(verdicts(), testing::UnorderedElementsAre("1.1.1 ok", "3.131071.1 ok"));
}

TEST_F(Acker, PassesOnOnlyTheFirstFailureAndNoAckAfterIt) {
  init({{root(1), 5}});
  fail(root(1), "first");
  fail(root(1), "second");
  ack({{root(1), 5}});
  EXPECT_THAT(verdicts(), ElementsAre("1.0.1 first"));
}

TEST_F(Acker, KeepsAFailureUntilItsInit) {
  fail(root(1), "early");
  ack({{root(1), 5}});
  EXPECT_THAT(verdicts(), IsEmpty());
  init({{root(1), 5}});
  EXPECT_THAT(verdicts(), ElementsAre("1.0.1 early"));
}

TEST_F(Acker, StartsASlotAfreshOnANewerGenerationAndIgnoresOlderOnesAcrossTheWrap) {
  std::uint32_t slot = 0;
  for (const auto& [older, newer] : {std::pair(1U, 2U), {0x7fffffffU, 0x80000000U}, {~0U, 1U}}) {
    init({{root(older, ++slot), 5}});
    fail(root(older, slot), "failed");
    EXPECT_THAT(verdicts(), testing::SizeIs(1));
    ack({{root(newer, slot), 6}});
    ack({{root(older, slot), 5}});
    fail(root(older, slot), "late");
    init({{root(older, slot), 6}});
    EXPECT_THAT(verdicts(), IsEmpty());
    init({{root(newer, slot), 6}});
    EXPECT_THAT(verdicts(), ElementsAre(fmt::format("1.{}.{} ok", slot, newer)));
  }
}

}  // namespace
}  // namespace gale::test
