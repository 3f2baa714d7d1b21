#include <gmock/gmock.h>

#include <gale/errors.hpp>
#include <gale/kit/numbers.hpp>
#include <gale/kit/times.hpp>

namespace gale::kit {
namespace {

auto is_refused_with(const char* cause) { return testing::ThrowsMessage<Reject>(testing::HasSubstr(cause)); }

TEST(Numbers, WhatHasOneReadingNeedsNoDecimalMark) {
  for (const Decimal decimal : {Decimal::point, Decimal::comma, Decimal::likely_point, Decimal::unknown}) {
    for (const char* text : {"1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1\u00A0234.50", "1'234.5",
                             "+1234.500", "1,2345E3"}) {
      EXPECT_EQ(parse_real(text, decimal), 1234.5) << text;
    }
    EXPECT_EQ(parse_real("-0,125", decimal), -0.125);
    for (const char* text : {"1234567", "1,234,567", "1.234.567", "12,34,567", "1234567.00", "1.234567e6"}) {
      EXPECT_EQ(parse_integer(text, decimal), 1234567) << text;
    }
  }
}

TEST(Numbers, TheDecimalMarkSettlesTwoReadings) {
  EXPECT_EQ(parse_real("1,250", Decimal::point), 1250);
  EXPECT_EQ(parse_real("1,250", Decimal::comma), 1.25);
  EXPECT_EQ(parse_real("1.250", Decimal::comma), 1250);
  EXPECT_EQ(parse_real("1.250", Decimal::likely_point), 1.25);
  EXPECT_EQ(parse_integer("1,000", Decimal::likely_point), 1000);
  EXPECT_EQ(parse_integer("1.000", Decimal::comma), 1000);
}

TEST(Numbers, TwoReadingsAreNotGuessedBetween) {
  EXPECT_THAT([] { parse_real("1,250", Decimal::likely_point); }, is_refused_with("set `decimal`"));
  EXPECT_THAT([] { parse_real("1.250", Decimal::unknown); }, is_refused_with("set `decimal`"));
  EXPECT_THAT([] { parse_integer("1.000", Decimal::unknown); }, is_refused_with("set `decimal`"));
}

TEST(Numbers, NothingIsRoundedOrCutShort) {
  EXPECT_EQ(parse_integer("9223372036854775807.0", Decimal::point), INT64_MAX);
  EXPECT_THAT([] { parse_integer("9223372036854775808", Decimal::point); }, is_refused_with("out of range"));
  EXPECT_THAT([] { parse_real("1e999", Decimal::point); }, is_refused_with("out of range"));
  for (const char* text : {"1.5", "1.234", "12abc", "1,2,3", "1 2", "-", ".", "+-1", "0x10", "1e30"}) {
    EXPECT_THROW(parse_integer(text, Decimal::likely_point), Reject) << text;
  }
  for (const char* text : {"1.2.3", "12%", "1,23.4", "e5", ",", "1-2"}) {
    EXPECT_THROW(parse_real(text, Decimal::likely_point), Reject) << text;
  }
}

TEST(Times, ReadsIsoLogAndSpreadsheetDates) {
  constexpr std::int64_t instant = 1709214300000;  // by `date -ud '2024-02-29 13:45' +%s`
  TimeParser parser("");
  for (const char* text :
       {"2024-02-29T13:45:00Z", "2024-02-29 13:45:00", "2024-02-29T14:45:00+01:00", "2024-02-29T08:45-0500",
        "2024-02-29 13:45:00 UTC", "20240229T134500Z", "29/Feb/2024:06:45:00 -0700",
        "Thu, 29 Feb 2024 13:45:00 GMT", "Thu Feb 29 13:45:00 2024", "2024/02/29 13:45:00",
        "29.02.2024 13:45", "2/29/2024 1:45 PM", "29/02/2024 13:45", "1709214300000"}) {
    EXPECT_EQ(parser.parse(text), instant) << text;
  }
  for (const char* text :
       {"2024-02-29T13:45:00.120Z", "2024-02-29 13:45:00,12", "2024-02-29T13:45:00.120999Z"}) {
    EXPECT_EQ(parser.parse(text), instant + 120) << text;
  }
  EXPECT_EQ(parser.parse("1969-12-31"), -86400000);
}

TEST(Times, RefusesWhatIsNoTimeOrCouldBeTwo) {
  TimeParser parser("");
  EXPECT_THAT([&] { parser.parse("01/02/2024"); }, is_refused_with("ambiguous"));
  for (const char* text :
       {"2023-02-29T00:00:00Z", "2024-01-01T25:00:00Z", "01/02/03", "infinite-future", "soon"}) {
    EXPECT_THAT([&] { parser.parse(text); }, is_refused_with("`time_format`")) << text;
  }
}

TEST(Times, AFormatNamesAnyOther) {
  EXPECT_EQ(TimeParser("%d/%m/%Y").parse("02/01/1970"), 86400000);
  EXPECT_EQ(TimeParser("%Y%m%d %H%M%S.%f").parse("19700101 000001.5"), 1500);
  EXPECT_EQ(TimeParser("%s").parse("12"), 12000);
  EXPECT_THAT([] { TimeParser("%s").parse("1970-01-01"); }, is_refused_with("does not match"));
}

}  // namespace
}  // namespace gale::kit
