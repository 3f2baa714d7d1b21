#include "backlog.hpp"

#include <gmock/gmock.h>

#include <gale/kit/json.hpp>
#include <map>
#include <set>
#include <string>

#include "frames.hpp"

namespace gale::shell {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

/// Records what happens to held inputs, whose handles are their ids.
struct Ledger : gale_host {
  Ledger() : gale_host{} {
    touch = [](gale_host* host, std::uint64_t held) { static_cast<Ledger*>(host)->timed.insert(held); };
    settle = [](gale_host* host, std::uint64_t held, gale_status status, gale_text) {
      static_cast<Ledger*>(host)->verdicts[held] = status;
    };
  }

  std::set<InputId> timed;
  std::map<InputId, gale_status> verdicts;
};

class ShellBacklog : public testing::Test {
 public:
  void add(int count, const std::string& text = "") {
    for (int i = 0; i < count; ++i) backlog.add(Held(&ledger, ++added), R"("tuple":[")" + text + "\"]");
  }

  /// What goes to the child now: an input as its id, a heartbeat as a dot.
  std::string sent() {
    std::string outbox;
    backlog.send(outbox, now);
    Frames frames;
    frames.append(outbox);
    std::string summary;
    while (const auto text = frames.next()) {
      const Value message = json.parse(*text);
      summary += message["stream"] == Value("__heartbeat") ? "." : message["id"].text();
    }
    return summary;
  }

  void answer(int heartbeats) {
    for (int i = 0; i < heartbeats; ++i) backlog.heartbeat_answered(now);
  }

  Ledger ledger;
  Backlog backlog{30s, true};
  kit::JsonReader json;
  Time now;
  InputId added = 0;
};

TEST_F(ShellBacklog, AClockStartsOnlyOnceTheInputIsRead) {
  add(4);
  EXPECT_EQ(sent(), ".1.2.3.4.");
  answer(1);
  EXPECT_THAT(ledger.timed, IsEmpty());
  answer(1);
  EXPECT_THAT(ledger.timed, ElementsAre(1));
  EXPECT_EQ(backlog.anchor(3, now), 3);
  EXPECT_THAT(ledger.timed, ElementsAre(1, 2));
}

TEST_F(ShellBacklog, OnlyTheInputInHandIsBlamed) {
  add(3);
  sent();
  answer(1);
  backlog.take(1, now).ack();
  answer(1);
  EXPECT_TRUE(backlog.child_lost("died"));
  EXPECT_THAT(ledger.verdicts, ElementsAre(Pair(1, GALE_OK), Pair(2, GALE_FAILED)));
  EXPECT_EQ(sent(), ".3.");
}

TEST_F(ShellBacklog, DyingWhileStartingOrOnATickBlamesNoInput) {
  add(1);
  sent();
  EXPECT_FALSE(backlog.child_lost("died"));
  EXPECT_EQ(sent(), ".1.");
  answer(2);
  backlog.take(1, now).ack();
  std::string outbox;
  backlog.send_tick(outbox, "");
  add(1);
  sent();
  EXPECT_FALSE(backlog.child_lost("died"));
  EXPECT_THAT(ledger.verdicts, ElementsAre(Pair(1, GALE_OK)));
}

TEST_F(ShellBacklog, SuspectsGoOneByOneUntilOneStandsAlone) {
  add(3);
  sent();
  answer(4);
  EXPECT_TRUE(backlog.child_lost("died"));
  EXPECT_THAT(ledger.verdicts, IsEmpty());

  EXPECT_EQ(sent(), ".1.");
  answer(2);
  EXPECT_EQ(sent(), "");
  backlog.take(1, now).ack();
  EXPECT_EQ(sent(), "2.");
  answer(1);
  backlog.child_lost("died");
  EXPECT_THAT(ledger.verdicts, ElementsAre(Pair(1, GALE_OK), Pair(2, GALE_FAILED)));
  EXPECT_EQ(sent(), ".3.");
}

TEST_F(ShellBacklog, AChildThatCollectsInputsIsFedPastASuspect) {
  add(2);
  sent();
  answer(2);
  backlog.child_lost("died");
  EXPECT_EQ(sent(), ".1.");
  answer(2);
  now += 1s;
  EXPECT_EQ(sent(), "2.");
  backlog.child_lost("died");
  EXPECT_THAT(ledger.verdicts, ElementsAre(Pair(2, GALE_FAILED)));
}

TEST_F(ShellBacklog, HeartbeatsAreSpacedOnlyWhileEachInputIsSettledPromptly) {
  add(256);
  sent();
  for (InputId id = 1; id <= 256; ++id) backlog.take(id, now).ack();
  add(2);
  EXPECT_EQ(sent(), "257258.");
  backlog.take(258, now).ack();
  add(2);
  EXPECT_EQ(sent(), "259.260.");
}

TEST_F(ShellBacklog, IsFullByCountOrBytesUntilHalfIsRead) {
  add(256);
  sent();
  answer(1 + 128);
  EXPECT_TRUE(backlog.full());
  answer(1);
  EXPECT_FALSE(backlog.full());
  add(1, std::string(1 << 20, 'x'));
  EXPECT_TRUE(backlog.full());
}

TEST_F(ShellBacklog, InputsThatAreNeverSettledAreForgotten) {
  add(2);
  sent();
  answer(2);
  backlog.age(1h);
  EXPECT_THAT(ledger.verdicts, ElementsAre(Pair(1, GALE_FAILED)));
}

TEST_F(ShellBacklog, WithoutTrackingAnInputIsAckedOnceRead) {
  backlog = Backlog(30s, false);
  add(1);
  sent();
  answer(2);
  EXPECT_THAT(ledger.verdicts, ElementsAre(Pair(1, GALE_OK)));
  EXPECT_TRUE(backlog.child_may_be_working());
  EXPECT_FALSE(backlog.take(1, now));
  EXPECT_FALSE(backlog.child_may_be_working());
}

TEST_F(ShellBacklog, AnInputThatTimedOutIsKnownToHaveFailed) {
  add(2);
  sent();
  answer(3);
  backlog.take(1, now).ack();
  backlog.age(31s);
  EXPECT_EQ(backlog.anchor(2, now), 2);
  backlog.age(2s);
  EXPECT_FALSE(backlog.has_failed(1));
  EXPECT_TRUE(backlog.has_failed(2));
}

}  // namespace
}  // namespace gale::shell
