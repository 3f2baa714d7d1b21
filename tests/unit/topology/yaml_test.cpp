#include "fixture.hpp"

namespace gale::topology {
namespace {

TEST(Yaml, ReadsFilesAsEditorsSaveThem) {
  for (const char* start : {"", "\xEF\xBB\xBF", "---\n", "%YAML 1.2\n---\n", "\n\n# title\n"}) {
    for (const char* end_of_line : {"\n", "\r\n", "\r", "  \n"}) {
      for (const char* end : {"", "\n", "\n...\n", "\n---\n"}) {
        const Plan plan = plan_of(
            fmt::format("{0}name: t{1}spouts:{1}  - id: s{1}    plugin: source{2}", start, end_of_line, end));
        EXPECT_EQ(plan.name, "t");
        EXPECT_EQ(plan.components.at(0).id, "s");
      }
    }
  }
}

TEST(Yaml, KeepsTheTextOfABlockScalarAtTheEndOfTheFile) {
  const Plan plan = plan_of(head + "config:\r\n  script: |\r\n    a # b\r\n    c\r\n");
  EXPECT_EQ(plan.components[0].config["script"].text(), "a # b\nc\n");
}

TEST(Yaml, RefusesWhatIsNotUtf8Text) {
  EXPECT_THAT(errors_of(head + "# caf\xE9\n"), only(3, "not valid UTF-8"));
  EXPECT_THAT(errors_of(std::string("\xFF\xFEn\0a\0", 6)), only(1, "not valid UTF-8"));
  EXPECT_THAT(errors_of(head + std::string("#\0", 2)), only(3, "control character 0x00"));
  EXPECT_THAT(errors_of(head + "\x04"
                               "bolts: 1"),
              only(3, "control character 0x04"));
  EXPECT_THAT(errors_of(with_options(R"(text: "a\0b\0")")), only(3, "NUL"));
}

TEST(Yaml, RefusesAnEmptyFileAndOneThatIsNoMap) {
  EXPECT_THAT(errors_of(""), only(1, "empty"));
  EXPECT_THAT(errors_of("# nothing\n"), only(1, "empty"));
  EXPECT_THAT(errors_of("- a\n"), only(1, "must be a map"));
}

TEST(Yaml, RefusesDuplicateKeys) {
  EXPECT_THAT(errors_of(head + "name: u\n"), only(3, "duplicate key 'name'; it is already on line 1"));
  EXPECT_THAT(errors_of(with_options("any: {k: 1, 'k': 2}")), only(3, "duplicate key 'k'"));
}

TEST(Yaml, MergesWithOwnKeysFirstThenEarlierMaps) {
  const Plan plan = plan_of(head +
                            "x-one: &one {p: 1, q: 1}\nx-two: &two {q: 2, r: 2, s: 2}\n"
                            "config: {s: 3, <<: [*one, *two], '<<': 4}\n");
  EXPECT_EQ(plan.components[0].config, Data::map({{"s", 3}, {"<<", 4}, {"p", 1}, {"q", 1}, {"r", 2}}));
  EXPECT_THAT(errors_of(head + "config: {<<: 1}"), only(3, "merges a map"));
}

TEST(Yaml, RefusesAliasCyclesAndBombs) {
  EXPECT_THAT(errors_of(head + "config: &c {self: *c}\n"), only(3, "inside its own anchor"));
  std::string bomb = head + "x-0: &a0 [x]\n";
  for (int i = 1; i < 20; ++i)
    bomb += fmt::format("x-{0}: &a{0} [{1}]\n", i, repeated(fmt::format("*a{},", i - 1), 9));
  EXPECT_THAT(errors_of(bomb), only(9, "limit of 16 MiB"));
}

TEST(Yaml, LimitsNestingAlsoThroughAliases) {
  const auto nested = [](std::size_t depth, const std::string& core) {
    return repeated("[", depth) + core + repeated("]", depth) + "\n";
  };
  EXPECT_THAT(errors_of(head + "x-a: " + nested(63, "1")), IsEmpty());
  EXPECT_THAT(errors_of(head + "x-a: " + nested(64, "1")), only(3, "nesting limit of 64"));
  EXPECT_THAT(errors_of(head + "x-a: " + nested(5000, "1")), only(3, "nesting limit of 64"));
  EXPECT_THAT(errors_of(head + "x-a: &a " + nested(40, "1") + "x-b: " + nested(40, "*a")),
              only(4, "nesting limit of 64"));
}

TEST(Yaml, LimitsTheFileAndItsMaps) {
  const std::string full = head + repeated("#", max_file_bytes - head.size());
  EXPECT_THAT(errors_of(full), IsEmpty());
  EXPECT_THAT(errors_of(full + "#"), only(1, "limit of 1 MiB"));
  std::string keys = head + "config:\n";
  for (int i = 0; i <= 10'000; ++i) keys += fmt::format("  k{}: 1\n", i);
  EXPECT_THAT(errors_of(keys), only(4, "limit of 10000 keys"));
}

TEST(Yaml, PointsToWhereAnUnclosedQuoteOpens) {
  for (const char* end : {"", "\n", "\n  ", "\n\n"}) {
    EXPECT_THAT(errors_of(head + "config:\n  a: \"it's\n  b: \\\"\n  c: 'd'" + end), only(4, "never closed"));
    EXPECT_THAT(errors_of(head + "config:\n  a: 'it\n  b: ''\n  c: \"d\"" + end), only(4, "never closed"));
  }
}

TEST(Yaml, RefusesWhatFollowsTheDocument) {
  EXPECT_THAT(errors_of(head + "---\nname: u\n"), only(4, "one YAML document"));
  EXPECT_THAT(errors_of("{name: t, spouts: [{id: s, plugin: source}]}\njunk\n"),
              only(2, "one YAML document"));
  EXPECT_THAT(errors_of("{name: t, spouts: [{id: s, plugin: source}]},"), only(1, "stray punctuation"));
}

TEST(Yaml, ExplainsCommonSlips) {
  EXPECT_THAT(errors_of("name:\u00A0t\nspouts: []\n"), only(2, "no-break spaces"));
  EXPECT_THAT(errors_of("```yaml\n" + head + "```\n"), only(1, "Markdown fence"));
  EXPECT_THAT(errors_of("name: t\nspouts:\n\t- id: s\n\t  plugin: source\n"), only(3, "spaces, not tabs"));
  EXPECT_THAT(errors_of(head + "config: {a: 1\n"), only(3, "check the brackets"));
  EXPECT_THAT(errors_of(with_options("text: *.txt")), only(3, "starts with '*'"));
  EXPECT_THAT(errors_of(with_options("text: !loud ")), only(3, "starts with '!'"));
  EXPECT_THAT(errors_of(with_options("any: {[a]: 1}")), only(3, "a key must be text"));
}

TEST(Yaml, ReportsAnEmptyValueAndAnAliasOnTheLineOfTheirKey) {
  const std::string bolt = "bolts:\n- id: b\n  plugin: typed\n  from: s\n  options:\n";
  EXPECT_THAT(errors_of(head + bolt + "    text:\n\n\n    int: 1\n"), only(8, "must be text, not empty"));
  EXPECT_THAT(errors_of(head + "x-a: &a word\n" + bolt + "    int: *a\n"), only(9, "whole number"));
}

}  // namespace
}  // namespace gale::topology
