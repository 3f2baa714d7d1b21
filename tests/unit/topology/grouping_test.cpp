#include "fixture.hpp"

namespace gale::topology {
namespace {

/// The grouping is on line 4.
std::string grouped(const std::string& grouping, const std::string& bolt = "plugin: sink, parallelism: 2") {
  return head + "bolts: [{id: b, " + bolt + "}]\nstreams: [{from: s, to: b, grouping: " + grouping + "}]";
}

const std::string keyed = "plugin: count, numTasks: 2, options: {key: [b, a]}";

std::string two_keyed_inputs(const std::string& first, const std::string& second) {
  return fmt::format(
      "{}bolts: [{{id: b, {}}}, {{id: p, plugin: pass, from: s}}]\nstreams:\n"
      "- {{from: s, to: b, grouping: {}}}\n- {{from: p, to: b, grouping: {}}}",
      head, keyed, first, second);
}

void expect_edge(const std::string& text, GroupingType type, const std::vector<std::uint32_t>& key = {}) {
  const Edge edge = plan_of(text).edges.back();
  EXPECT_EQ(edge.grouping, type) << text;
  EXPECT_EQ(edge.key, key) << text;
}

TEST(Groupings, AreNamedInAnyLetterCase) {
  expect_edge(grouped(""), GroupingType::shuffle);
  expect_edge(grouped("SHUFFLE"), GroupingType::shuffle);
  expect_edge(grouped("none"), GroupingType::none);
  expect_edge(grouped("localOrShuffle"), GroupingType::local_or_shuffle);
  expect_edge(grouped("{type: All}"), GroupingType::all);
  expect_edge(grouped("global"), GroupingType::global);
  expect_edge(grouped("direct"), GroupingType::direct);
  expect_edge(grouped("{type: FIELDS, args: [c, a]}"), GroupingType::fields, {2, 0});
  expect_edge(grouped("{type: partial_key, args: b}"), GroupingType::partial_key, {1});
}

TEST(Groupings, WithoutArgsFollowStorm) {
  expect_edge(grouped("{type: fields, args: []}"), GroupingType::global);
  expect_edge(grouped("partial_key"), GroupingType::partial_key, {0});
}

TEST(Groupings, AreChecked) {
  EXPECT_THAT(errors_of(grouped("shufle")), only(4, "did you mean 'shuffle'?"));
  EXPECT_THAT(errors_of(grouped("{args: [a]}")), only(4, "needs 'type'"));
  EXPECT_THAT(errors_of(grouped("{type: fields, args: [d]}")),
              only(4, "field 'd', which 's' does not emit; its fields are: a, b, c"));
  EXPECT_THAT(errors_of(grouped("{type: fields, args: [a, a]}")), only(4, "twice"));
  EXPECT_THAT(errors_of(grouped("{type: shuffle, args: [a]}")), only(4, "take 'args'"));
  EXPECT_THAT(errors_of(grouped("{type: all, plugin: modulo}")), only(4, "only a custom grouping"));
  EXPECT_THAT(errors_of(grouped("shuffle", "plugin: sink, grouping: all")), only(3, "beside a 'from'"));
}

TEST(Groupings, CannotMixDirectWithOthersOnOneStream) {
  const std::string direct = head + "bolts:\n- {id: b, plugin: sink, from: s, grouping: direct}\n";
  EXPECT_THAT(errors_of(direct + "- {id: c, plugin: sink, from: s}"),
              ElementsAre(HasSubstr("both direct subscribers and others")));
  EXPECT_THAT(errors_of(direct + "- {id: c, plugin: sink, from: s.side}"), IsEmpty());
}

TEST(Groupings, CanBePlugins) {
  const Edge edge = plan_of(grouped("{type: custom, plugin: modulo, options: {field: b}}")).edges.at(0);
  EXPECT_EQ(edge.grouping, GroupingType::custom);
  EXPECT_EQ(edge.custom.file, "/plugins/modulo.so");
  EXPECT_EQ(edge.custom.options, Data::map({{"field", "b"}}));
  EXPECT_THAT(errors_of(grouped("custom")), only(4, "{type: custom, plugin: NAME}"));
  EXPECT_THAT(errors_of(grouped("{type: custom, plugin: split}")), only(4, "is a bolt, not a grouping"));
  EXPECT_THAT(errors_of(grouped("{type: custom, plugin: modulo, options: {field: z}}")),
              only(4, "needs the field 'z'"));
  EXPECT_THAT(errors_of(grouped("{type: custom, plugin: modulo}", "plugin: sink")),
              only(4, "grouping 'modulo': it needs two tasks"));
}

TEST(KeyedBolts, AreGroupedByTheirKeyUnlessToldOtherwise) {
  expect_edge(grouped("", keyed), GroupingType::fields, {1, 0});
  expect_edge(grouped("{type: fields, args: [a]}", keyed), GroupingType::fields, {0});
  expect_edge(grouped("global", keyed), GroupingType::global);
  EXPECT_TRUE(component_of(plan_of(grouped("", keyed)), "b").accumulates);
}

TEST(KeyedBolts, RefuseAGroupingThatCouldSplitAKey) {
  for (const char* grouping : {"shuffle", "none", "local_or_shuffle", "all", "direct",
                               "{type: fields, args: [a, c]}", "{type: custom, plugin: modulo}"}) {
    EXPECT_THAT(errors_of(grouped(grouping, keyed)), only(4, "could send one key to two tasks")) << grouping;
  }
  EXPECT_THAT(errors_of(grouped("{type: partial_key, args: [b, a]}", keyed)),
              only(4, "sends each key to two tasks"));
  EXPECT_THAT(errors_of(grouped("shuffle", "plugin: count, options: {key: a}")), IsEmpty());
}

TEST(KeyedBolts, NeedAllInputsSplitAlike) {
  EXPECT_THAT(errors_of(two_keyed_inputs("{type: fields, args: [a]}", "{type: fields, args: [b]}")),
              only(6, "differs from the one on line 5"));
  EXPECT_THAT(errors_of(two_keyed_inputs("global", "")), only(6, "differs from the one on line 5"));
  EXPECT_THAT(errors_of(two_keyed_inputs("global", "global")), IsEmpty());
  expect_edge(two_keyed_inputs("", "{type: fields, args: [a, b]}"), GroupingType::fields, {1, 0});
}

}  // namespace
}  // namespace gale::topology
