#include "logic.hpp"

namespace gale::test {
namespace {

using Parse = Logic;
using testing::StartsWith;

TEST_F(Parse, EachFormatCarriesIntegersDoublesAndTextUnchanged) {
  const std::string fields = "fields: {n: int, x: float, s: string}, ";
  const Words exact{R"({"n":-9223372036854775808,"x":0.30000000000000004,"s":"naïve 風 🌬"})",
                    R"({"n":9007199254740993,"x":2.0,"s":"ß"})"};
  const std::string rows = "-9223372036854775808,0.30000000000000004,naïve 風 🌬\n9007199254740993,2,ß\n";
  topology("parse", fields + "format: json");
  EXPECT_EQ(run(exact[0] + "\n" + exact[1]), exact);
  topology("parse", fields + "format: csv");
  EXPECT_EQ(run(rows), exact);
  topology("parse", fields + "format: regex, pattern: '(.*),(.*),(.*)'");
  EXPECT_EQ(run(rows), exact);
}

TEST_F(Parse, BadJsonIsADeadLetterWithItsLineAndCharacter) {
  topology("parse", "fields: {a: int}");
  EXPECT_THAT(run("{\"é\": 1, a: 2}\n{\"a\": 1\n\n{\"a\":\"x\"}\n[1]\n{\"b\":0}\n{} {}\n", 3),
              ElementsAre(R"({"a":null})"));
  EXPECT_THAT(letters(), ElementsAre(StartsWith("it 1: at character 10, near 'a: 2}': not valid JSON"),
                                     StartsWith("it 2: at the end of the value: not valid JSON"),
                                     R"(it 4: field 'a': "x" is not an integer)",
                                     "it 5: expected a JSON object, found list",
                                     StartsWith("it 7: at character 4, near '{}'")));
}

TEST_F(Parse, ReadsANamedFieldAndKeepsOthers) {
  topology("parse", "field: body, keep: [id]", "format: jsonl, fields: [id, body]");
  EXPECT_THAT(run(R"({"id":1,"body":"\ufeff{\"z\":[],\n\"a\":{}}\r\n"})"
                  "\n"
                  R"({"id":2})",
                  3),
              ElementsAre(R"({"value":{"z":[],"a":{}},"id":1})"));
  EXPECT_THAT(letters(), ElementsAre("it 2: expected text to parse, found null"));
}

TEST_F(Parse, CsvAsPeopleSaveItGivesTheSameTuples) {
  topology("parse", "format: csv, fields: {name: string, unit_price: float}");
  for (const char* saved : {"name,unit_price\n\"a, b\",1.5\n", "\"a, b\",1.5",
                            "\xEF\xBB\xBFName; Unit Price\r\n\r\n;\r\na, b;1,5\r\n",
                            "NAME\tUNIT-PRICE\t\na, b\t1.5\t\n", "a, b | 1.5\nname|unit_price\n"}) {
    EXPECT_THAT(run(saved), ElementsAre(R"({"name":"a, b","unit_price":1.5})")) << saved;
  }
}

TEST_F(Parse, CsvRowsThatDoNotFitSayWhy) {
  topology("parse", "format: csv, fields: [a, b]");
  EXPECT_THAT(run("1;2;3\n1,\"2\nx,y;z\n1,\n", 3), ElementsAre(R"({"a":"1","b":""})"));
  EXPECT_THAT(letters(),
              ElementsAre(R"(it 1: `fields` names 2 columns, but this row has 3 when split at ";")",
                          StartsWith("it 2: column 2 opens a quote"),
                          R"(it 3: the row is ambiguous: set `separator` to "," or ";")"));
}

TEST_F(Parse, ASpreadsheetsDayNumberIsNotTakenForMilliseconds) {
  topology("parse", "format: csv, fields: {at: time}");
  EXPECT_THAT(run("45322\n1706659200000\n", 3), ElementsAre(R"({"at":1706659200000})"));
  EXPECT_THAT(letters(),
              ElementsAre(StartsWith("it 1: field 'at': 45322 looks like a spreadsheet's day number")));
}

TEST_F(Parse, AHeaderInAnotherOrderStopsTheRun) {
  topology("parse", "format: csv, fields: [a, b]");
  EXPECT_THAT(run("b,a\n1,2\n", 1), ElementsAre());
  EXPECT_THAT(last.err, HasSubstr(R"(the CSV header has the columns ["b","a"])"));
}

TEST_F(Parse, CsvOptionsLeaveNothingToGuess) {
  topology("parse", "format: csv, fields: {a: any, b: float}, separator: ':', decimal: ',', header: false");
  EXPECT_THAT(run("a:b\nx;y:1,250\n", 3), ElementsAre(R"({"a":"x;y","b":1.25})"));
}

TEST_F(Parse, RegexGroupsGiveFieldsByName) {
  topology("parse", R"(pattern: '(?P<key>\w+)(=(?<n>\d*))?;')");
  EXPECT_THAT(run("- a=1; b;\nb;\nc=;\nnothing\n", 3),
              ElementsAre(R"({"key":"a","n":"1"})", R"({"key":"b","n":null})", R"({"key":"c","n":""})"));
  EXPECT_THAT(letters(), ElementsAre("it 4: `pattern` matches nowhere in the value"));
  topology("parse", R"(pattern: '(?P<x>.) (?P<at>.+)', fields: {at: time}, time_format: '%d/%m/%Y')");
  EXPECT_THAT(run("x 02/01/1970"), ElementsAre(R"({"at":86400000})"));
}

TEST_F(Parse, ValidateChecksThePatternAndTheOptions) {
  for (const auto& [options, cause] :
       {std::pair{"pattern: '(a'", "`pattern` is not a valid regular expression: missing )"},
        {"pattern: '(?=a)'", "no lookaround"},
        {"pattern: '(a)(b)', fields: [a]", "has 2 groups, but `fields` names 1"},
        {"pattern: '(a)'", "name the groups"},
        {"format: regex", "needs `pattern`"},
        {"format: csv", "needs `fields`"},
        {"format: nginx, pattern: a", "only for `format: regex`"},
        {"format: nginx, fields: [ip]", "has only remote_addr, user"},
        {"fields: [line], keep: [line]", "already a field"},
        {"field: lien", "line"}}) {
    EXPECT_THAT(refusal("parse", options), HasSubstr(cause));
  }
}

TEST_F(Parse, NginxGivesTheFieldsOfCombinedAndCommonLogs) {
  topology("parse", "format: nginx");
  EXPECT_THAT(
      run(R"(2001:db8::1 - Ann B [09/Sep/2001:03:46:40 +0200] "GET /é%20?a=1?b HTTP/1.1" 200 5000000000 "http://r/" "A \"b\" \x22caf\xC3\xA9e\\" "10.0.0.1" 0.003
10.0.0.2 - - [09/Sep/2001:01:46:41 +0000] "POST /a b HTTP/1.0" 304 -
)"),
      ElementsAre(
          R"({"remote_addr":"2001:db8::1","user":"Ann B","time":1000000000000,"method":"GET","path":"/é%20",)"
          R"("query":"a=1?b","status":200,"bytes":5000000000,"referer":"http://r/","agent":"A \"b\" \"cafée\\"})",
          R"({"remote_addr":"10.0.0.2","user":null,"time":1000000001000,"method":"POST","path":"/a b",)"
          R"("query":null,"status":304,"bytes":0,"referer":null,"agent":null})"));
}

TEST_F(Parse, NginxKeepsTheStatusOfAMalformedRequest) {
  topology("parse", "format: nginx, fields: [method, path, status, agent]");
  std::string log;
  for (const char* request : {"", "-", R"(\x16\x03\x01 \xFF)", "GET", "GET /old", R"(GET /\xFF HTTP/1.1)"})
    log += std::string("::1 - - [2001-09-09T01:46:40Z] \"") + request + "\" 400 0 \"-\" \"-\"\n";
  const std::string none = R"({"method":null,"path":null,"status":400,"agent":null})";
  EXPECT_THAT(run(log), ElementsAre(none, none, none, none, HasSubstr(R"("GET","path":"/old")"),
                                    HasSubstr(R"("/\\xFF")")));
}

TEST_F(Parse, NginxSaysWhereALineStopsBeingALog) {
  topology("parse", "format: nginx, fields: {time: time}");
  EXPECT_THAT(run(R"(a - - [01/Jan/1970:00:00:01 +0000] "GET /" 200 1
a - - [01/Jan/1970:25:00:00 +0000] "GET /" 200 1
a - - [01/Jan/1970:00:00:00 +0000] "GET /" OK 1
a - - [01/Jan/1970:00:00:00 +0000] "GET /" 200 1 "-" "cut
host:80 a - - [01/Jan/1970:00:00:00 +0000] "GET /" 200 1
text
a - - [02/Jan/1970:00:00:00 +0000] "GET /" 200 1
)",
                  3),
              ElementsAre(R"({"time":1000})", R"({"time":86400000})"));
  EXPECT_THAT(letters(),
              ElementsAre(StartsWith("it 2: at character 8, near '01/Jan/1970:25"),
                          "it 3: at character 44, near 'OK 1': not an access log line: expected a status",
                          HasSubstr("expected an agent in quotes"), HasSubstr("just one word before"),
                          StartsWith("it 6: at character 1, near 'text'")));
}

}  // namespace
}  // namespace gale::test
