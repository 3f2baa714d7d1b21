#include "wire/codec.hpp"

#include <malloc.h>

#include <cmath>
#include <set>

#include "unit/engine/fixtures.hpp"
#include "wire/root.hpp"

namespace gale::test {
namespace {

std::string packed(Values tuple) {
  wire::Buffer buffer;
  wire::append_list(buffer, tuple);
  return std::string(buffer.view());
}

Data round_trip(const Value& value) {
  const std::string alone = packed({&value, 1});
  wire::Decoder decoder;
  Data back = decoder.decode(alone).front();
  // Near the end of the bytes, a value is read in another way.
  if (alone.size() < 9 + wire::list_head_size) {
    EXPECT_EQ(decoder.decode(packed(std::array{value, Value(0.5)})).front(), back);
  }
  return back;
}

TEST(Codec, GivesBackAnyTupleAndKnowsItsSize) {
  wire::Decoder decoder;
  for_each_seed(500, [&](std::uint64_t seed) {
    Random random(seed);
    std::vector<Data> values(random.below(6));
    for (Data& value : values) value = random_value(random);
    const Data tuple = Data::list(values);
    const std::string bytes = packed(tuple.items());
    EXPECT_EQ(Value::list(decoder.decode(bytes)), tuple);
    EXPECT_GE(wire::packed_bound(tuple.items()), bytes.size() - wire::list_head_size);
    wire::Buffer whole;
    wire::append_value(whole, tuple);
    EXPECT_EQ(wire::packed_size(std::array{Value(tuple)}), whole.size());
    EXPECT_EQ(Value::list(decoder.decode(whole.view())), tuple);
  });
}

TEST(Codec, KeepsEveryBitOfADoubleEvenIfItIsWhole) {
  using Limits = std::numeric_limits<double>;
  for (const double number : {0.0, -0.0, 1.0, -3.0, 0x1p53, 0x1p63, 0x1p64, Limits::denorm_min(),
                              Limits::infinity(), Limits::quiet_NaN()}) {
    const Data back = round_trip(number);
    ASSERT_TRUE(back.is(GALE_FLOAT)) << number;
    EXPECT_EQ(std::bit_cast<std::uint64_t>(back.real()), std::bit_cast<std::uint64_t>(number));
  }
}

TEST(Codec, KeepsIntegersOnEitherSideOfEachPowerOfTwo) {
  for (std::uint32_t bit = 0; bit < 64; ++bit) {
    const std::uint64_t power = std::uint64_t{1} << bit;
    for (const std::uint64_t bits : {power - 1, power, -power, -power - 1}) {
      EXPECT_EQ(round_trip(static_cast<std::int64_t>(bits)).integer(), static_cast<std::int64_t>(bits));
    }
  }
}

TEST(Codec, KeepsStringsBytesAndListsOfEveryShortLengthAndAroundTheLongForms) {
  Random random(1);
  std::vector<std::size_t> sizes{255, 256, 65'535, 65'536};
  for (std::size_t size = 0; size <= 70; ++size) sizes.push_back(size);
  for (const std::size_t size : sizes) {
    const std::string bytes = random_bytes(random, size);
    const std::vector<Value> items(size, 7);
    for (const Value value : {Value(bytes), Value::binary(bytes), Value::list(items), Value::map(items)}) {
      EXPECT_EQ(round_trip(value), value) << value.type_name() << " of " << size;
    }
  }
}

TEST(Codec, WritesPlainMsgpack) {
  const Data tuple =
      Data::list({nullptr, true, -1, 300, "a", Value::binary("b"), Data::map({{1, nested(1)}}), 1.0});
  const std::string_view expected(
      "\xdd\0\0\0\x08\xc0\xc3\xd2\xff\xff\xff\xff\xd2\0\0\x01\x2c\xa1\x61\xc4\x01\x62\x81\x01\x91\x01"
      "\xcb\x3f\xf0\0\0\0\0\0\0",
      35);
  EXPECT_EQ(packed(tuple.items()), expected);
}

TEST(Codec, TakesExactly16MiBAndRejectsAByteMore) {
  const std::string text(GALE_MAX_TUPLE_BYTES - 5, 'x');  // A long string's head takes five bytes.
  EXPECT_EQ(round_trip(text), Value(text));
  const std::array<Value, 2> longer{text, nullptr};
  const Value within_a_list = Value::list({longer.data(), 1});
  EXPECT_THAT([&] { packed(longer); }, throws<Reject>("limit of 16 MiB"));
  EXPECT_THAT([&] { round_trip(within_a_list); }, throws<Reject>("limit of 16 MiB"));
}

TEST(Codec, TakesNestingOf64AndRejectsALevelMore) {
  EXPECT_EQ(round_trip(nested(64)), nested(64));
  EXPECT_THAT([] { round_trip(nested(65)); }, throws<Reject>("limit of 64"));
  wire::Buffer too_deep;
  wire::append_value(too_deep, nested(1 + 65));
  EXPECT_THROW(wire::Decoder().decode(too_deep.view()), Error);
}

TEST(Codec, RejectsAValueThatContainsItselfOrHasNoKnownType) {
  Value loop;
  loop = Value::list({&loop, 1});
  EXPECT_THAT([&] { round_trip(loop); }, throws<Reject>("limit of 64"));
  EXPECT_THAT([] { round_trip(gale_value{99, 0, {0}}); }, throws<Reject>("unknown type"));
}

TEST(Decoder, RefusesAllButOneWholeArrayOfGalesTypes) {
  using std::string_literals::operator""s;
  for (const std::string& bytes :
       {""s, "\x01"s, "\x80"s, "\x92\x01"s, "\x90\x90"s, "\x91\xc1"s, "\x91\xd4\x01\x01"s,
        "\x91\xcf\x80\0\0\0\0\0\0\0"s, std::string(100'000, '\x91')}) {
    EXPECT_THROW(wire::Decoder().decode(bytes), Error) << testing::PrintToString(bytes.substr(0, 20));
  }
}

TEST(Decoder, TakesNoMemoryForWhatBytesOnlyClaim) {
  const auto in_use = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  std::string each_level_claims_the_rest;
  for (int level = 0; level < 60; ++level) each_level_claims_the_rest += "\xdc\x7f\xff";
  each_level_claims_the_rest.resize(0x8000 + 200, '\x01');
  for (const std::string& bytes :
       {std::string("\xdd\x0f\xff\xff\xff"), std::string("\x91\xdf\xff\xff\xff\xff"),
        std::string("\x91\xdb\xff\xff\xff\xff"), each_level_claims_the_rest}) {
    wire::Decoder decoder;
    const std::size_t before = in_use();
    EXPECT_THROW(decoder.decode(bytes), Error);
    EXPECT_LT(in_use(), before + (4 * sizeof(Value) * bytes.size()) + 65'536);
  }
}

TEST(Root, KeepsItsFieldsApartAtTheirLimits) {
  for (const std::uint32_t task : {1U, topology::max_tasks}) {
    for (const std::uint32_t slot : {0U, wire::max_slots - 1}) {
      for (const std::uint32_t generation : {1U, ~0U}) {
        const wire::Root root = wire::make_root(task, slot, generation, slot == 0);
        EXPECT_EQ(std::tuple(wire::task_of(root), wire::slot_of(root), wire::generation_of(root),
                             wire::is_last_attempt(root)),
                  std::tuple(task, slot, generation, slot == 0));
      }
    }
  }
}

TEST(EdgeIds, OfARangeAreTheXorOfItsRowsAndNeverZeroOrShared) {
  wire::IdSource seeds(0);
  std::set<std::uint64_t> seen{0};
  for (int batch = 0; batch < 20; ++batch) {
    const std::uint64_t seed = seeds.next();
    for (const std::uint32_t task : {1U, 2U, 3U, topology::max_tasks}) {
      std::uint64_t sum = 0;
      for (std::uint32_t row = 0; row < 100; ++row) {
        const std::uint64_t edge = wire::edges_of(seed, task, row, row + 1);
        ASSERT_TRUE(seen.insert(edge).second);
        sum ^= edge;
        ASSERT_EQ(wire::edges_of(seed, task, 0, row + 1), sum);
      }
    }
  }
}

}  // namespace
}  // namespace gale::test
