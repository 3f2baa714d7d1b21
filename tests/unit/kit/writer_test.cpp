#include <gmock/gmock.h>

#include <gale/kit/record_writer.hpp>
#include <random>

#include "reading.hpp"

namespace gale::kit {
namespace {

std::string written(Syntax syntax, const std::vector<Data>& row) {
  Names fields;
  for (std::size_t i = 0; i < row.size(); ++i) fields.emplace_back(1, static_cast<char>('a' + i));
  std::string out;
  RecordWriter(syntax, {fields}, true).append(out, 0, Data::list(row).items());
  return out;
}

TEST(RecordWriter, JsonIsKeyedByFieldName) {
  EXPECT_EQ(written(Syntax::jsonl, {"x", 2.0, nullptr}), "{\"a\":\"x\",\"b\":2.0,\"c\":null}\n");
}

TEST(RecordWriter, ATupleIsAlwaysOneLine) {
  EXPECT_EQ(written(Syntax::lines, {"a\t\\ \"b\""}), "a\t\\ \"b\"\n");
  EXPECT_EQ(written(Syntax::lines, {"a\nb"}), "a\\nb\n");
  EXPECT_EQ(written(Syntax::lines, {Data::map({{"k", 1}})}), "{\"k\":1}\n");
  EXPECT_EQ(written(Syntax::lines, {"a\tb\\", nullptr, 3}), "a\\tb\\\\\t\t3\n");
}

void expect_special_bytes_found(const std::string& before, const std::string& after) {
  const auto around = [&](const char* middle) { return before + middle + after; };
  EXPECT_EQ(written(Syntax::lines, {around("\n")}), around("\\n") + "\n");
  EXPECT_EQ(written(Syntax::jsonl, {around("\t")}), R"({"a":")" + around("\\t") + "\"}\n");
  EXPECT_EQ(written(Syntax::csv, {around(";")}), '"' + around(";") + "\"\n");
  EXPECT_EQ(written(Syntax::csv, {around("é")}), around("é") + "\n");
  EXPECT_THROW(written(Syntax::jsonl, {around("\x80")}), Reject);
}

TEST(RecordWriter, ASpecialByteIsFoundAtAnyPlaceInATextOfAnyLength) {
  for (std::size_t before = 0; before < 36; ++before) {
    for (std::size_t after = 0; after < 36; ++after)
      expect_special_bytes_found(std::string(before, 'x'), std::string(after, 'y'));
  }
}

TEST(RecordWriter, InASpreadsheetTextStaysTextAndNumbersStayNumbers) {
  EXPECT_EQ(written(Syntax::csv, {"=1+1", "+1", "-1+1", "@x", " =x", "x;=y", -5, -2.5, "-7.5"}),
            "'=1+1,'+1,'-1+1,'@x,' =x,\"x;=y\",-5,-2.5,-7.5\n");
}

TEST(RecordWriter, CsvHasAColumnForEveryInputField) {
  const RecordWriter writer(Syntax::csv, {{"a", "b"}, {"c,d", "a"}}, true);
  std::string out = writer.header();
  writer.append(out, 0, Data::list({1, Data::list({"x", true})}).items());
  writer.append(out, 1, Data::list({3, 4}).items());
  EXPECT_EQ(out, "a,b,\"c,d\"\n1,\"[\"\"x\"\",true]\",\n4,,3\n");
}

TEST(RecordWriter, ARefusedTupleLeavesNoBytes) {
  for (const Syntax syntax : {Syntax::jsonl, Syntax::csv}) {
    std::string out = "before\n";
    EXPECT_THROW(RecordWriter(syntax, {{"a", "b"}}, true).append(out, 0, Data::list({"x", "\xFF"}).items()),
                 Reject);
    EXPECT_EQ(out, "before\n");
  }
}

TEST(RecordWriter, CsvIsReadBackAsItWasAndIsCutOnlyBetweenRows) {
  std::mt19937 random(3);
  const Strings pieces{"x", "é", " ", "\t", ",", ";", "|", "\"", "\n", "\r\n", "\r", "="};
  const auto cell = [&] {
    std::string text;
    while (random() % 4 != 0) text += pieces[random() % pieces.size()];
    return text;
  };
  const RecordWriter writer(Syntax::csv, {{"a", "n", "b"}}, false);
  const RecordFormat format = format_of(Syntax::csv, R"({"a":"string","n":"int","b":"string"})");
  for (int round = 0; round < 100; ++round) {
    std::string text = writer.header();
    Strings expected;
    for (int i = 0; i < 20; ++i) {
      const Data row = Data::list({cell(), static_cast<std::int64_t>(random()) - 99, cell()});
      const std::size_t before = text.size();
      writer.append(text, 0, row.items());
      expected.push_back(to_json(row));
      ASSERT_EQ(whole_records(text.substr(0, before + (random() % (text.size() - before))), Syntax::csv),
                before);
    }
    ASSERT_EQ(read_all(format, text, [&] { return 1 + (random() % 40); }), expected) << text;
  }
}

}  // namespace
}  // namespace gale::kit
