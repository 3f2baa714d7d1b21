#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <gale/data.hpp>
#include <gale/kit/json.hpp>
#include <random>

namespace gale::kit {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string rewritten(std::string_view text) { return to_json(JsonReader().parse(text)); }

TEST(Json, KeepsTypesAndTheExtremesOfInt64) {
  const std::string text =
      R"({"a":[null,true,2,2.0,-0.0,1e+300,"é"],"min":-9223372036854775808,"max":9223372036854775807,"e":{}})";
  EXPECT_EQ(rewritten(text), text);
}

TEST(Json, EveryFiniteDoubleSurvives) {
  std::mt19937_64 random(1);
  JsonReader reader;
  for (int i = 0; i < 20000; ++i) {
    const double number = i % 2 == 0 ? std::bit_cast<double>(random()) : static_cast<double>(random()) * 100;
    if (std::isfinite(number)) {
      ASSERT_EQ(reader.parse(to_json(number)), Value(number)) << to_json(number);
    }
  }
}

TEST(Json, EveryAsciiCharacterSurvivesAtEveryPosition) {
  JsonReader reader;
  for (int code = 0; code < 128; ++code) {
    for (std::size_t at = 0; at < 18; ++at) {
      std::string text(18, 'x');
      text[at] = static_cast<char>(code);
      ASSERT_EQ(reader.parse(to_json(text)).text(), text);
    }
  }
}

TEST(Json, RefusesIntegersBeyondInt64) {
  for (const char* text :
       {"9223372036854775808", "[-9223372036854775809]", "[123456789012345678901234567890]"}) {
    EXPECT_THAT([&] { rewritten(text); }, ThrowsMessage<Reject>(HasSubstr("int64"))) << text;
  }
}

TEST(Json, RefusesAnythingButOneValue) {
  for (const char* text : {"", " ", "{", "1 2", "{} x", "[1,]", "NaN", "\"\xFF\""}) {
    EXPECT_THROW(rewritten(text), Reject) << text;
  }
}

TEST(Json, NestsUpToTheLimit) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(rewritten(nested(GALE_MAX_NESTING)), nested(GALE_MAX_NESTING));
  for (const std::size_t depth : {GALE_MAX_NESTING + 1, 100000U}) {
    EXPECT_THAT([&] { rewritten(nested(depth)); }, ThrowsMessage<Reject>(HasSubstr("nested")));
  }
}

TEST(Json, SpellsWhatJsonLacksAsText) {
  const Data value =
      Data::map({{1, Value::binary("\xFF\x01")}, {Data::list({"k"}), -INFINITY}, {nullptr, NAN}});
  EXPECT_EQ(to_json(value), R"({"1":"/wE=","[\"k\"]":"-Infinity","null":"NaN"})");
}

TEST(Json, AStringThatIsNotUtf8IsRefusedAsDataAndShownAsBytes) {
  std::string out;
  EXPECT_THROW(append_json(out, "12345678\xFF"), Reject);
  EXPECT_EQ(to_json("\xFF"), R"("/w==")");
}

}  // namespace
}  // namespace gale::kit
