#include <gmock/gmock.h>

#include "reading.hpp"

namespace gale::kit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

Strings read_csv(std::string_view text, std::string_view fields = R"(["a","b"])") {
  return read_all(format_of(Syntax::csv, fields), text);
}

TEST(Csv, AFileAsPeopleSaveItReadsLikeACleanOne) {
  const RecordFormat format = format_of(Syntax::csv, R"({"état":"string","unit_price":"float"})");
  for (const char* text : {
           "état,unit_price\nnew,1.5\nold,1250\n",
           "\uFEFFétat;unit_price\r\nnew;1,5\r\nold;1.250\r\n",
           "unit_price\tnote\tétat\n1.5\t\t\"new\"\n1,250\tx\told",
           " ÉTAT | Unit Price \n new | 1.5 \n old | 1250 \n",
           "Prices, March\nsep=,\n\nétat,unit_price,\n,,\nnew,1.5,\n\nold,1250\n,,\n",
           "\"état\",\"unit_price\"\r\"new\",\"1.5\"\rold,1250\r",
           "état,unit_price\r\r\n\"new\",1.5\r\r\nold,1250\r\r\n",
           "état,\"Unit\nprice\"\nnew,1.5\nold,1250\n",
       }) {
    EXPECT_THAT(read_all(format, text), ElementsAre(R"(["new",1.5])", R"(["old",1250.0])")) << text;
    EXPECT_EQ(read_all(format, text, [] { return 1; }), read_all(format, text)) << text;
  }
}

TEST(Csv, WithoutFieldsARowIsAMapOfStrings) {
  for (const char* text :
       {"a,b\n1,\"2,5\"\n", "a;b\n1;2,5\n", "Report\n\na\tb\n1\t2,5\n", "Report;;\na;b;\n1;2,5;\n"}) {
    EXPECT_THAT(read_csv(text, ""), ElementsAre(R"([{"a":"1","b":"2,5"}])")) << text;
  }
  EXPECT_THAT(read_csv("name\nx\n", ""), ElementsAre(R"([{"name":"x"}])"));
  EXPECT_THAT(read_csv(",a,a\n1,2,3\n", ""), ElementsAre(R"([{"column_1":"1","a":"2","a_3":"3"}])"));
}

TEST(Csv, ABadFirstRowIsNotTakenForTheHeader) {
  EXPECT_THAT(read_csv("a,b\n1,2,3\n4,5\n", ""),
              ElementsAre(StartsWith("line 2:"), R"([{"a":"4","b":"5"}])"));
  EXPECT_THAT([] { read_csv("a,b\n1,2,3\n4,5,6\n", ""); },
              ThrowsMessage<Fatal>(HasSubstr("whether line 1 or line 2 is the header")));
}

TEST(Csv, AHeaderThatDoesNotFitIsAnError) {
  EXPECT_THAT([] { read_csv("Title\na;c\n1;2\n"); }, ThrowsMessage<Fatal>(HasSubstr("line 2 lacks 'b'")));
  EXPECT_THAT([] { read_csv("a,b,b\n"); }, ThrowsMessage<Fatal>(HasSubstr("several columns named 'b'")));
}

TEST(Csv, AnEmptyFileHasNoRows) {
  for (const char* text : {"", "\n,,\n", "a,b"}) EXPECT_THAT(read_csv(text), testing::IsEmpty());
}

TEST(Csv, AnEmptyCellIsNullUnlessItsFieldIsText) {
  EXPECT_THAT(read_csv("a,b,c\n,,x\n", R"({"a":"any","b":"int"})"), ElementsAre(R"(["",null])"));
}

TEST(Csv, ANumberThatTheFileDoesNotExplainIsRefused) {
  EXPECT_THAT(read_csv("a;b\nx;1.250\n", R"({"b":"float"})"),
              ElementsAre(HasSubstr(R"("1.250" is ambiguous)")));
}

TEST(Csv, DayNumbersAreNotTakenForMilliseconds) {
  EXPECT_THAT([] { read_csv("a\n45322\n45323\n", R"({"a":"time"})"); },
              ThrowsMessage<Fatal>(HasSubstr("day numbers")));
  EXPECT_THAT(read_csv("a\n1000\n45323\n", R"({"a":"time"})"), ElementsAre("[1000]", "[45323]"));
}

TEST(Csv, QuotedNewlinesAreKeptAndCounted) {
  EXPECT_THAT(read_csv("a,b\n\"x\r\n\n\"\"y\"\"\",1\n5\" disk,2\n3\n"),
              ElementsAre(R"(["x\r\n\n\"y\"","1"])", R"(["5\" disk","2"])",
                          "line 6: the header has 2 columns, but this row has 1"));
}

TEST(Csv, AnUnclosedQuoteSpoilsOnlyItsLine) {
  const auto unclosed = StartsWith("line 2: a quote is not closed");
  EXPECT_THAT(read_csv("a,b\n1,\"x\n2,y\n"), ElementsAre(unclosed, R"(["2","y"])"));
  EXPECT_THAT(read_csv("a,b\n1,\"x\n2,y\n3,\"z\"\n"), ElementsAre(unclosed, R"(["2","y"])", R"(["3","z"])"));
  EXPECT_THAT(read_csv("a,b\n1,\"x\n2,y\n3\",z\n"), ElementsAre(unclosed, R"(["2","y"])", R"(["3\"","z"])"));
}

TEST(Csv, ARowOfSeveralLinesIsRefusedWhole) {
  EXPECT_THAT(read_csv("a,b\n1,\"x\n\xFF\"\n2,y\n"),
              ElementsAre(StartsWith("line 2: the text is not"), R"(["2","y"])"));
  std::string huge = "a,b\n1,\"";
  while (huge.size() < max_record_bytes + 500000) huge += std::string(100000, 'x') + "\n";
  EXPECT_THAT(read_csv(huge + "\"\n2,y\n"),
              ElementsAre(StartsWith("line 2: the record is larger"), R"(["2","y"])"));
}

TEST(Csv, AnUnclosedQuoteLosesNoRowsBeyondTheSizeLimit) {
  std::string text = "a,b\n1,\"x\n";
  constexpr std::size_t rows = 170;
  for (std::size_t i = 0; i < rows; ++i) text += "2," + std::string(100000, 'y') + "\n";
  const Strings results = read_csv(text, R"(["a"])");
  EXPECT_THAT(results.front(), StartsWith("line 2: a quote"));
  EXPECT_EQ(std::ranges::count(results, R"(["2"])"), rows);
}

}  // namespace
}  // namespace gale::kit
