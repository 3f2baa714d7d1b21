// The `split` and `count` plugins.
#include <csignal>
#include <gale/kit/json.hpp>
#include <random>
#include <sstream>

#include "plugins/trial.hpp"
#include "plugins/values.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

class Split : public Trial {
 protected:
  Words words_of(const Words& texts, const std::string& options = "{field: text}") {
    std::string input;
    for (const std::string& text : texts) {
      input += kit::to_json(Data::map({{"title", "the title"}, {"text", text}})) + '\n';
    }
    box.write("in.jsonl", input);
    run(R"(
spouts: [{id: in, plugin: file, options: {path: in.jsonl, format: jsonl, fields: [title, text]}}]
bolts:
  - {id: out, plugin: file, from: split, options: *print}
  - {id: split, plugin: split, from: in, options: )" +
        options + "}");
    return lines_of(result.out);
  }
};

TEST_F(Split, SplitsAtEachKindOfAsciiWhiteSpaceAndNothingElse) {
  EXPECT_EQ(words_of({" a\tb\nc\vd\fe\rf  g ", "", " \t\r\n", "x\by\x0ez\x1f!", "é\u00a0à\u2003風\u0085 🌬"}),
            (Words{"a", "b", "c", "d", "e", "f", "g", "x\by\x0ez\x1f!", "é\u00a0à\u2003風\u0085", "🌬"}));
}

TEST_F(Split, TakesTheFirstFieldByDefault) { EXPECT_EQ(words_of({"other"}, "{}"), (Words{"the", "title"})); }

TEST_F(Split, AgreesWithAPlainModelOnRandomAndLongTexts) {
  const Words pieces{" ",  "\t", "\n",   "\v",   "\f", "\r", "a",
                     "bc", "!",  "\x08", "\x0e", "à",  "風", "abcdefghijklm"};
  std::mt19937 random(7);
  Words texts{std::string(1'000'000, 'w') + " end"};
  for (int i = 0; i < 600; ++i) {
    std::string& text = texts.emplace_back();
    for (int size = i == 0 ? 100'000 : i % 70; size > 0; --size) text += pieces[random() % pieces.size()];
  }
  Words expected;
  for (const std::string& text : texts) {
    std::istringstream stream(text);
    for (std::string word; stream >> word;) expected.push_back(word);
  }
  EXPECT_EQ(words_of(texts), expected);
}

TEST_F(Split, MakesADeadLetterOfWhatIsNoText) {
  run(R"(
spouts: [{id: in, plugin: generate, options: {values: [a b, 5, c]}}]
bolts: [{id: split, plugin: split, from: in}, {id: out, plugin: file, from: split, options: *print}]
)",
      {}, 3);
  EXPECT_EQ(result.out, "a\nb\nc\n");
  EXPECT_THAT(letters().at(0)["reason"].text(), HasSubstr("expected string, found int"));
}

TEST_F(Split, RefusesAFieldThatTheInputLacks) {
  run(R"(
spouts: [{id: in, plugin: generate}]
bolts: [{id: split, plugin: split, from: in, options: {field: sentence}}]
)",
      {}, 2);
  EXPECT_THAT(result.err, HasSubstr("'sentence'"));
}

class Count : public Trial {
 protected:
  /// Only the end emits totals.
  Words totals_of(const std::string& input, const std::string& options) {
    box.write("in.jsonl", input);
    run(R"(
spouts: [{id: in, plugin: file, options: {path: in.jsonl, format: jsonl, fields: [a, b]}}]
bolts:
  - {id: out, plugin: file, from: count, options: {path: '-'}}
  - {id: count, plugin: count, from: in, parallelism: 2, numTasks: 5, options: )" +
            options + "}",
        {"workers=2", "checkpoint.interval.ms=3600000"});
    return sorted_lines_of(result.out);
  }
};

TEST_F(Count, CountsByAllFieldsByDefault) {
  EXPECT_EQ(totals_of(R"({"a":"x","b":"yz"}
{"a":"xy","b":"z"}
{"a":"yz","b":"x"}
{"a":"x","b":"yz"}
{"a":"x"})",
                      "{}"),
            (Words{R"({"a":"x","b":"yz","count":2})", R"({"a":"x","b":null,"count":1})",
                   R"({"a":"xy","b":"z","count":1})", R"({"a":"yz","b":"x","count":1})"}));
}

TEST_F(Count, TellsApartKeysOfUpToTwentyBytesThatDifferInOneByte) {
  Words keys;
  for (std::size_t size = 0; size <= 20; ++size) {
    keys.emplace_back(size, '\0');
    for (std::size_t at = 0; at < size; ++at) keys.emplace_back(size, '\0')[at] = 'k';
  }
  std::string input;
  Words expected;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    for (std::size_t b = 0; b <= i % 3; ++b)
      input += kit::to_json(Data::map({{"a", keys[i]}, {"b", b}})) + '\n';
    expected.push_back(kit::to_json(Data::map({{"a", keys[i]}, {"count", (i % 3) + 1}})));
  }
  std::ranges::sort(expected);
  EXPECT_EQ(totals_of(input, "{key: a}"), expected);
}

TEST_F(Count, TakesKeysOfEveryType) {
  const std::vector<Data> keys = probes::samples();
  run(R"(
bolts:
  - {id: make, plugin: make, from: in, options: {what: sample}}
  - {id: thrice, plugin: relay, from: make, options: {copies: 3}}
  - {id: count, plugin: count, from: thrice, parallelism: 3}
  - {id: spell, plugin: spell, from: count}
  - {id: out, plugin: file, from: spell, options: {path: '-'}}
spouts: [{id: in, plugin: generate, options: {count: )" +
          std::to_string(keys.size()) + "}}]",
      {"workers=2", "checkpoint.interval.ms=3600000"});
  Words expected;
  for (const Data& key : keys) {
    // 0.0 and -0.0 are equal, and so are one key, spelled as the first.
    const bool zero = key == Value(0.0);
    if (zero && key.as.integer != 0) continue;
    expected.push_back(
        kit::to_json(Data::map({{"spelling", probes::spelled(key) + (zero ? " int(6) " : " int(3) ")}})));
  }
  std::ranges::sort(expected);
  EXPECT_EQ(sorted_lines_of(result.out), expected);
}

constexpr const char* endless_count = R"(
spouts: [{id: in, plugin: generate, options: {values: [7], count: 1000000000000, rate: 5000}}]
bolts:
  - {id: count, plugin: count, from: in}
  - {id: out, plugin: file, from: count, options: *print}
  - {id: seen, plugin: throttle, from: in}
)";

TEST_F(Count, EmitsRisingTotalsWhileTheStreamGoesOn) {
  start(endless_count, {"checkpoint.interval.ms=20"});
  await_lines(5);
  gale->signal(SIGINT);
  finish();
  std::int64_t previous = 0;
  for (const Numbers& row : rows()) EXPECT_LT(std::exchange(previous, row.at(1)), row.at(1));
  EXPECT_EQ(previous, figure("in", "emitted"));
}

TEST_F(Count, EmitsItsTotalsWhenASignalStopsTheRun) {
  start(endless_count, {"checkpoint.interval.ms=3600000"});
  await([&] { return !journal("flows").empty(); });
  gale->signal(SIGINT);
  finish();
  EXPECT_EQ(rows(), (std::vector<Numbers>{{7, figure("seen", "executed")}}));
}

}  // namespace
}  // namespace gale::test
