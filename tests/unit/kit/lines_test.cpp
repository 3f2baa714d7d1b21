#include <gmock/gmock.h>

#include <random>

#include "reading.hpp"

namespace gale::kit {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

Strings read_lines(std::string_view text) { return read_all(format_of(Syntax::lines), text); }

TEST(Lines, KeepsEmptyLinesAndALastLineWithoutNewline) {
  EXPECT_THAT(read_lines("a\n\n b \r\nc\rd"),
              ElementsAre(R"(["a"])", R"([""])", R"([" b "])", R"(["c\rd"])"));
  EXPECT_THAT(read_lines(""), IsEmpty());
}

TEST(Lines, ALoneCrEndsALineOnlyInTextWithoutLf) {
  EXPECT_THAT(read_lines("a\r\r\xFF\rb"),
              ElementsAre(R"(["a"])", R"([""])", StartsWith("line 3:"), R"(["b"])"));
  EXPECT_THAT(read_lines("10%\r20%\n"), ElementsAre(R"(["10%\r20%"])"));
}

TEST(Lines, DropsAByteOrderMark) {
  EXPECT_THAT(read_lines("\uFEFFx\n"), ElementsAre(R"(["x"])"));
  EXPECT_THAT(read_lines("\uFEFF"), IsEmpty());
}

TEST(Lines, TheResultDoesNotDependOnWhereBlocksEnd) {
  std::mt19937 random(2);
  const Strings pieces{"a", "word ", "é", "€", "😀", "\t"};
  for (int round = 0; round < 200; ++round) {
    std::string text;
    Strings expected;
    for (int number = 1; number <= 30; ++number) {
      std::string line;
      while (random() % 5 != 0) line += pieces[random() % pieces.size()];
      const bool spoiled = random() % 10 == 0;
      text += line + (spoiled ? "\xE2\x82" : "") + (random() % 2 == 0 ? "\r\n" : "\n");
      expected.push_back(spoiled ? "line " + std::to_string(number) + ": " + cause_of(Flaw::not_utf8)
                                 : "[" + to_json(line) + "]");
    }
    ASSERT_EQ(read_all(format_of(Syntax::lines), text, [&] { return 1 + (random() % (round + 1)); }),
              expected);
  }
}

TEST(Lines, AnOversizeLineSpoilsOnlyItself) {
  for (const std::size_t size : {max_record_bytes + 1, max_record_bytes * 2}) {
    EXPECT_THAT(read_lines("a\n" + std::string(size, 'x') + "\nb\n\xFF"),
                ElementsAre(R"(["a"])", StartsWith("line 2: the record is larger"), R"(["b"])",
                            StartsWith("line 4: the text is not valid UTF-8")));
  }
}

TEST(Lines, AnEndlessLineIsNotKept) {
  LineSplitter lines;
  std::size_t most = 0;
  Strings given;
  for (std::size_t total = 0; total < 4 * max_record_bytes;) {
    const std::span<char> room = lines.room();
    std::memset(room.data(), 'x', room.size());
    lines.filled(room.size());
    total += room.size();
    most = std::max(most, lines.rest().size());
    for (Record line; lines.next(line);) given.emplace_back(line.text);
  }
  EXPECT_THAT(given, ElementsAre(std::string(1024, 'x')));
  EXPECT_LT(most, max_record_bytes + (1U << 20U));
}

TEST(Lines, ALeadingPartEndsBetweenCharacters) { EXPECT_EQ(leading_part("a€b", 3), "a"); }

TEST(Lines, MayBeNamedAndTyped) {
  EXPECT_THAT(read_all(format_of(Syntax::lines, R"({"n":"int"})"), "7\n\nx\n"),
              ElementsAre("[7]", "[null]", R"(line 3: field 'n': "x" is not an integer)"));
}

TEST(JsonLines, WithoutFieldsARecordIsOneValueAndBlankLinesAreSkipped) {
  EXPECT_THAT(read_all(format_of(Syntax::jsonl), "{\"a\":[1,2.0]}\n \n{oops\n3"),
              ElementsAre(R"([{"a":[1,2.0]}])", StartsWith("line 3: not valid JSON"), "[3]"));
}

TEST(JsonLines, PicksFieldsByNameAndAMissingOneIsNull) {
  EXPECT_THAT(
      read_all(format_of(Syntax::jsonl, R"(["a","b"])"), "{\"b\":1,\"c\":0,\"a\":{}}\n{\"b\":2}\n[1]"),
      ElementsAre("[{},1]", "[null,2]", "line 3: expected a JSON object, found list"));
}

TEST(JsonLines, ConvertsOnlyWhereNothingIsLost) {
  const RecordFormat format =
      format_of(Syntax::jsonl, R"({"s":"string","i":"int","f":"float","b":"bool","t":"time"})");
  EXPECT_THAT(
      read_all(format, R"({"s":12,"i":"13","f":14,"b":"Yes","t":"1970-01-01T00:00:01Z"}
                                  {"s":[1],"i":2.0,"f":"2.5","b":0,"t":1500}
                                  {"i":1.234}
                                  {"f":true}
                                  {"b":2})"),
      ElementsAre(R"(["12",13,14.0,true,1000])", R"(["[1]",2,2.5,false,1500])",
                  "line 3: field 'i': 1.234 is not an integer", "line 4: field 'f': true is not a number",
                  "line 5: field 'b': 2 is not true or false"));
}

TEST(Fields, MustBeDistinctNamesOfKnownTypes) {
  for (const char* fields : {"[]", "\"a\"", R"(["a","a"])", R"({"a":"integer"})", "[[]]"}) {
    EXPECT_THROW(format_of(Syntax::csv, fields), std::invalid_argument) << fields;
  }
}

}  // namespace
}  // namespace gale::kit
