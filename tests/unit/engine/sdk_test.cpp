#include <gale/plugin.hpp>
#include <limits>

#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

TEST(Value, KeepsItsTypeAndContent) {
  EXPECT_TRUE(Value().is_null());
  EXPECT_TRUE(Value(true).boolean());
  EXPECT_EQ(Value(std::numeric_limits<std::int64_t>::min()).integer(),
            std::numeric_limits<std::int64_t>::min());
  EXPECT_EQ(Value(0.5F).real(), 0.5);
  EXPECT_EQ(Value(std::string_view("a\0b", 3)).text().size(), 3);
  EXPECT_STREQ(Value::binary("a").type_name(), "bytes");
}

TEST(Value, RejectsBeingReadAsAnotherTypeAndNamesBoth) {
  EXPECT_THAT([] { return Value("1").integer(); }, throws<Reject>("expected int, found string"));
  EXPECT_THAT([] { return Value(1.0).integer(); }, throws<Reject>("expected int, found float"));
  EXPECT_THAT([] { return Value(1).boolean(); }, throws<Reject>("expected bool, found int"));
  EXPECT_THAT([] { return Value::binary("a").text(); }, throws<Reject>("expected string, found bytes"));
  EXPECT_THAT([] { return Value().items(); }, throws<Reject>("expected list, found null"));
  EXPECT_THAT([] { return Value(1)["key"]; }, throws<Reject>("expected map, found int"));
}

TEST(Value, ReadsAnIntegerAsRealAndAStringAsBytes) {
  EXPECT_EQ(Value(3).real(), 3.0);
  EXPECT_EQ(Value("abc").bytes(), "abc");
}

TEST(Value, RejectsAnUnsignedIntegerThatWouldTurnNegative) {
  constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(Value(largest).integer(), largest);
  EXPECT_THAT([] { return Value(largest + 1); }, throws<Reject>("too large"));
}

TEST(Value, EqualsOnlyTheSameTypeAndContent) {
  const std::vector<Data> distinct{Data(),
                                   false,
                                   0,
                                   0.0,
                                   "",
                                   Value::binary(""),
                                   Data::list({}),
                                   Data::map({}),
                                   nested(1),
                                   nested(2),
                                   std::numeric_limits<double>::quiet_NaN()};
  for (const Data& a : distinct) {
    for (const Data& b : distinct) EXPECT_EQ(a == b, &a == &b) << a.type_name() << " and " << b.type_name();
  }
  EXPECT_EQ(Value(0.0), Value(-0.0));
}

TEST(Value, LooksUpStringKeysAndGivesNullForMissingOnes) {
  const Data map = Data::map({{1, "number"}, {"outer", Data::map({{"inner", 2}})}});
  EXPECT_EQ(map["outer"]["inner"].integer(), 2);
  EXPECT_TRUE(map["1"].is_null());
  EXPECT_TRUE(map["missing"]["deeper"].is_null());
}

TEST(Data, OwnsAllThatIsNestedInIt) {
  std::string text = "a text too long to be stored inline";
  std::array<Value, 2> pair{"key", text};
  const Value map = Value::map(pair);
  const Data copy = Value::list({&map, 1});
  text.assign(text.size(), '-');
  pair = {};
  EXPECT_EQ(copy.items()[0]["key"].text(), "a text too long to be stored inline");
}

TEST(Data, CanBeAssignedAPartOfItself) {
  Data data = Data::map({{"part", Data::list({"a text too long to be stored inline"})}});
  data = data["part"];
  EXPECT_THAT(data.texts(), ElementsAre("a text too long to be stored inline"));
}

static_assert(!std::is_copy_constructible_v<Held> && std::is_nothrow_move_constructible_v<Held>);

/// The ABI's side of a Held: it notes each settlement.
struct SettlingHost : gale_host {
  SettlingHost() : gale_host{} {
    settle = [](gale_host* host, std::uint64_t held, gale_status status, gale_text why) {
      static_cast<SettlingHost*>(host)->heard.emplace_back(held, status,
                                                           std::string_view(why.data, why.size));
    };
  }

  std::vector<std::tuple<std::uint64_t, gale_status, std::string>> heard;
};

TEST(Held, SettlesOnceWithItsFirstVerdict) {
  SettlingHost host;
  Held(&host, 1).ack();
  Held(&host, 2).fail("a");
  Held(&host, 3).unavailable("b");
  Held twice(&host, 4);
  twice.reject("c");
  twice.ack();
  EXPECT_FALSE(twice);
  EXPECT_THAT(host.heard,
              ElementsAre(std::tuple(1, GALE_OK, ""), std::tuple(2, GALE_FAILED, "a"),
                          std::tuple(3, GALE_UNAVAILABLE, "b"), std::tuple(4, GALE_REJECTED, "c")));
}

TEST(Held, FailsWhenDroppedOrOverwrittenButNotWhenMoved) {
  SettlingHost host;
  {
    Held first(&host, 1);
    Held second(std::move(first));
    EXPECT_THAT(host.heard, IsEmpty());
    second = Held(&host, 2);
  }
  const char* why = "a held input was dropped without an ack";
  EXPECT_THAT(host.heard, ElementsAre(std::tuple(1, GALE_FAILED, why), std::tuple(2, GALE_FAILED, why)));
}

}  // namespace
}  // namespace gale::test
