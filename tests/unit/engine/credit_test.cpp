#include "transport/channel.hpp"
#include "transport/intake.hpp"
#include "unit/engine/fixtures.hpp"
#include "wire/batch.hpp"

namespace gale::test {
namespace {

wire::Buffer batch_of(std::size_t weight, std::uint32_t from = 0) {
  wire::Buffer frame = wire::start_frame({.kind = wire::Kind::batch, .from = from});
  frame.put(wire::BatchHead{});
  frame.append(std::string(weight, 'x'));
  return frame;
}

TEST(Channel, AdmitsOneBatchOfAnySizeOnAnyCreditAndParksTheRest) {
  RecordingOutlet outlet;
  transport::Channel channel(outlet, {}, 1, false);
  for (int i = 0; i < 4; ++i) channel.send(batch_of(1000));
  EXPECT_EQ(std::tuple(outlet.frames.size(), channel.in_flight(), channel.parked()),
            std::tuple(1, 1000, 3000));
  channel.accept(0, {.returned = 1000, .window = 1001});
  EXPECT_EQ(std::tuple(outlet.frames.size(), channel.in_flight(), channel.parked()),
            std::tuple(3, 2000, 1000));
  EXPECT_FALSE(channel.has_credit());
}

TEST(Channel, SendsAMarkerWithoutCreditButNeverAheadOfABatch) {
  RecordingOutlet outlet;
  transport::Channel channel(outlet, {}, 1, false);
  for (int i = 0; i < 2; ++i) {
    channel.send(batch_of(10));
    channel.send(wire::start_frame(channel.header(wire::Kind::marker)));
  }
  EXPECT_EQ(outlet.frames.size(), 2);
  channel.accept(0, {.returned = 10, .window = 1});
  ASSERT_EQ(outlet.frames.size(), 4);
  EXPECT_EQ(wire::header_of(outlet.frames[3].bytes).kind, wire::Kind::marker);
}

TEST(Channel, ThatIsPublishedWaitsForItsSlowestReceiver) {
  RecordingOutlet outlet;
  transport::Channel channel(outlet, {}, 2, false);
  channel.send(batch_of(10));
  channel.accept(1, {.returned = 10, .window = 1000});
  EXPECT_FALSE(channel.has_credit());
  channel.accept(0, {.returned = 10, .window = 40});
  EXPECT_TRUE(channel.has_credit());
  EXPECT_EQ(channel.batch_weight(), 20);
}

TEST(Channel, ThatClosesACycleWaitsForNoCredit) {
  RecordingOutlet outlet;
  transport::Channel channel(outlet, {}, 1, true);
  for (int i = 0; i < 3; ++i) channel.send(batch_of(1000));
  EXPECT_EQ(std::tuple(outlet.frames.size(), channel.in_flight()), std::tuple(3, 3000));
}

TEST(Channel, IsBehindOnlyAfterALongWaitAndUntilCreditComes) {
  RecordingOutlet outlet;
  transport::Channel channel(outlet, {}, 1, false);
  channel.send(batch_of(10));
  const Time due = channel.time_wait(Time(1s));
  channel.time_wait(due - 1ns);
  EXPECT_FALSE(channel.is_behind());
  channel.time_wait(due);
  EXPECT_TRUE(channel.is_behind());
  channel.accept(0, {.returned = 10, .window = 1});
  EXPECT_FALSE(channel.is_behind());
}

/// A channel and its intake, from executor 0 to executor 1.
struct CreditLoop {
  /// The receiver does one batch. False if there is none.
  bool execute(Duration per_byte) {
    for (wire::Frame& frame : std::exchange(data.frames, {})) intake.push(std::move(frame), now);
    const std::optional<wire::Frame> batch = intake.pop();
    if (!batch) return false;
    now += per_byte * static_cast<std::int64_t>(wire::weight_of(batch->bytes));
    intake.finish(*batch, now, 0);
    return true;
  }

  void return_credit() {
    for (const wire::Frame& frame : std::exchange(credit.frames, {})) {
      channel.accept(0, wire::body_of(frame).get<wire::Credit>());
    }
  }

  /// What a sender that never runs dry has in flight in the end.
  std::size_t settle(Duration per_byte) {
    for (int round = 0; round < 3000; ++round) {
      execute(per_byte);
      return_credit();
      while (channel.has_credit()) channel.send(batch_of(1000));
    }
    return channel.in_flight();
  }

  topology::Layout layout{PlanBuilder(1, 1).spout("in").bolt("out").edge("in", "out").build()};
  Time now;
  RecordingOutlet data;
  RecordingOutlet credit;
  transport::Channel channel{data, {}, 1, false};
  transport::Intake intake{layout, 1, 1, credit};
};

TEST(Credit, BoundsAQueueInBytesForAFastReceiverAndInTimeForASlowOne) {
  CreditLoop loop;
  EXPECT_NEAR(static_cast<double>(loop.settle(1ns)), 512 * 1024, 1000);
  EXPECT_NEAR(static_cast<double>(loop.settle(5us)), 100ms / 5us, 1000);
  EXPECT_EQ(loop.settle(1ms), 1000);
}

TEST(Credit, IsNeverOwedToAWaitingSenderByAnIdleReceiver) {
  for_each_seed(100, [](std::uint64_t seed) {
    Random random(seed);
    CreditLoop loop;
    const auto pace = [&] { return Duration(std::int64_t{1} << random.below(20)); };
    for (int round = 0; round < 30; ++round) {
      for (std::uint32_t steps = random.below(30); steps > 0; --steps) {
        if (random.one_in(2)) loop.channel.send(batch_of(1 + (random.below(60'000) >> random.below(16))));
        if (random.one_in(2)) loop.execute(pace());
        if (random.one_in(3)) loop.return_credit();
      }
      for (loop.return_credit(); loop.execute(pace());) loop.return_credit();
      ASSERT_TRUE(loop.channel.has_credit());
      ASSERT_EQ(loop.channel.parked(), 0);
    }
  });
}

TEST(Intake, GivesWhatCameRoundACycleFirst) {
  const topology::Layout layout(
      PlanBuilder(1, 1).spout("in").bolt("loop").edge("in", "loop").edge("loop", "loop").build());
  RecordingOutlet outlet;
  transport::Intake intake(layout, 1, 1, outlet);
  for (std::uint32_t weight = 1; weight <= 4; ++weight)
    intake.push(batch_of(weight, 1 - (weight % 2)).release(), Time());
  std::vector<std::size_t> order;
  while (const auto frame = intake.pop()) order.push_back(wire::weight_of(frame->bytes));
  EXPECT_THAT(order, ElementsAre(2, 4, 1, 3));
}

}  // namespace
}  // namespace gale::test
