#include "fixture.hpp"

namespace gale::topology {
namespace {

TEST(Options, GetTheirDefaultsAndDeclaredTypes) {
  EXPECT_EQ(options_of(""), Data::map({{"text", "hello"}, {"wait", 1'000'000'000}}));
  EXPECT_EQ(options_of("text: 010, format: CSV, int: 010, float: 2, bool: no, wait: 1m, names: [1, no]"),
            Data::map({{"text", "010"},
                       {"format", "csv"},
                       {"int", 10},
                       {"float", 2.0},
                       {"bool", false},
                       {"wait", 60'000'000'000},
                       {"names", Data::list_of({"1", "no"})}}));
  EXPECT_EQ(options_of("names: one")["names"], Data::list_of({"one"}));
}

TEST(Options, OfAnyTypeFollowTheCoreSchema) {
  const std::vector<std::pair<std::string, Data>> cases{
      {"010", 10},        {"08", 8},        {"-3", -3},       {"+3", 3},          {"0x1F", 31},
      {"0o17", 15},       {"1.5", 1.5},     {"2.", 2.0},      {"-.5", -0.5},      {"1e3", 1000.0},
      {"true", true},     {"FALSE", false}, {"~", Data()},    {"null", Data()},   {"no", "no"},
      {"1_000", "1_000"}, {"'1'", "1"},     {"!!str 1", "1"}, {"inf", "inf"},     {"-nan", "-nan"},
      {"+-1", "+-1"},     {"0x-1", "0x-1"}, {"1e", "1e"},     {"1.2.3", "1.2.3"}, {".", "."},
      {"+", "+"},         {"''", ""},       {"0x", "0x"},     {"1:30", "1:30"}};
  for (const auto& [text, value] : cases)
    EXPECT_EQ(options_of("any: [" + text + "]")["any"], Data::list({value})) << text;
  EXPECT_EQ(options_of("any: {z: 1, 2: [a]}")["any"], Data::map({{"z", 1}, {"2", Data::list_of({"a"})}}));
}

TEST(Options, RefuseNumbersThatAreNotFiniteOrDoNotFit) {
  for (const std::string text : {".inf", "-.inf", ".NaN", "1e999", "9223372036854775808"}) {
    EXPECT_THAT(errors_of(with_options("any: {k: " + text + "}")), only(3, "finite number")) << text;
    EXPECT_THAT(errors_of(with_options("float: " + text)), only(3, "finite number")) << text;
    EXPECT_THAT(errors_of(with_options("int: " + text)), only(3, "fits 64 bits")) << text;
  }
}

TEST(Options, TakeDurationsWithUnits) {
  const std::vector<std::pair<std::string, Duration>> cases{
      {"200ms", 200ms}, {"1.5s", 1500ms}, {"1h30m", 90min}, {"7d", 168h}, {"1d12h", 36h}};
  for (const auto& [text, value] : cases)
    EXPECT_EQ(options_of("wait: " + text)["wait"], Value(value.count()));
  for (const std::string text : {"5", "-1s", "inf", "1y", "d", "1h1d", "999999d", "[1s]"}) {
    EXPECT_THAT(errors_of(with_options("wait: " + text)), only(3, "a duration with a unit")) << text;
  }
}

TEST(Options, NameWhatIsWrongWithAValue) {
  EXPECT_THAT(errors_of(with_options("int: 1.5")), only(3, "option 'int' must be a whole number, not '1.5'"));
  EXPECT_THAT(errors_of(with_options("int: -101")), only(3, "at least -100, not '-101'"));
  EXPECT_THAT(errors_of(with_options("wait: 5us")), only(3, "at least 1ms"));
  EXPECT_THAT(errors_of(with_options("bool: 2")), only(3, "true or false"));
  EXPECT_THAT(errors_of(with_options("text: [a]")), only(3, "must be text, not a list"));
  EXPECT_THAT(errors_of(with_options("names: [a, {b: c}]")),
              only(3, "a value in option 'names' must be text"));
  EXPECT_THAT(errors_of(with_options("format: json")),
              only(3, "one of csv, jsonl, not 'json'; did you mean 'jsonl'?"));
}

TEST(Options, MustBeKnownAndCompleteWithoutSayingSoTwice) {
  const auto count = [](const std::string& rest) {
    return head + "bolts: [{id: b, plugin: count, from: s" + rest + "}]";
  };
  EXPECT_THAT(errors_of(count("")), only(3, "plugin 'count' needs the option 'key': What to count."));
  EXPECT_THAT(errors_of(count(", options: {kye: a}")), only(3, "no option 'kye'; did you mean 'key'?"));
  EXPECT_THAT(errors_of(count(", options: {key: a, colour: red}")), only(3, "its options are: key"));
  EXPECT_THAT(errors_of(count(", option: {key: a}")), only(3, "did you mean 'options'?"));
  EXPECT_THAT(errors_of(count(", options: [a]")), only(3, "'options' must be a map"));
}

TEST(Messages, AreOneShortLineThatCannotSteerATerminal) {
  EXPECT_THAT(errors_of(with_options(R"(int: "a\n\e[2J")")), only(3, R"(not 'a\n\x1b[2J')"));
  EXPECT_THAT(errors_of(with_options("int: x" + repeated("é", 500))),
              only(3, "'x" + repeated("é", 49) + "...'"));
}

TEST(Descriptions, AreRefusedIfMalformed) {
  const auto shape_with = [](const std::string& stream, const Names& fields) {
    return [=] { read_shape(Shape().stream(stream, fields).to_data()); };
  };
  EXPECT_THAT(shape_with("s", {"a", "a"}),
              testing::ThrowsMessage<Error>(HasSubstr("field 'a' is declared twice")));
  EXPECT_THAT(shape_with("__tick", {}), testing::ThrowsMessage<Error>(HasSubstr("'__'")));
  EXPECT_THAT(shape_with("s", Names(max_fields + 1)),
              testing::ThrowsMessage<Error>(HasSubstr("10000 fields")));
  Description twice;
  twice.optional<bool>("x", "");
  twice.optional<bool>("x", "");
  EXPECT_THROW(read_description("p", GALE_BOLT, "p.so", twice.description()), Error);
}

}  // namespace
}  // namespace gale::topology
