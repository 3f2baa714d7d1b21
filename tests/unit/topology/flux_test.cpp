// Includes, properties and Java classes, as Storm's Flux has them.
#include "topology/properties.hpp"
#include "unit/topology/fixture.hpp"

namespace gale::topology {
namespace {

using testing::Pair;

Source including(const std::string& text, const std::map<std::string, std::string>& files) {
  Source source = source_of(text);
  source.read_include = [files](const std::string& file, bool /*is_resource*/) {
    if (!files.contains(file)) throw Error("there is no {}", file);
    return files.at(file);
  };
  return source;
}

TEST(Includes, MergeByKeyAndIdAndTheFirstWinsUnlessTheyOverride) {
  const std::string more = R"(name: other
config: {mine: theirs, more: 1}
spouts: [{id: s, plugin: source, parallelism: 3}]
bolts: [{id: b, plugin: sink}]
streams: [{from: s, to: b}]
)";
  for (const bool overrides : {false, true}) {
    const std::string text =
        head +
        fmt::format("config: {{mine: mine}}\nbolts:\nincludes: [{{file: more, override: {}}}]", overrides);
    const Plan plan = loaded(including(text, {{"more", more}})).plan;
    EXPECT_EQ(plan.name, overrides ? "other" : "t");
    EXPECT_EQ(component_of(plan, "s").executors, overrides ? 3 : 1);
    EXPECT_EQ(component_of(plan, "b").config["mine"], overrides ? "theirs" : "mine");
    EXPECT_EQ(component_of(plan, "b").config["more"], 1);
    EXPECT_EQ(plan.edges.size(), 1);
  }
}

TEST(Includes, HaveTheirFaultsNamedWithTheirOwnFileAndLine) {
  const std::string text =
      head + "bolts: [{id: b, plugin: sink}]\nstreams: [{from: s, to: b}]\nincludes: [{file: more}]";
  const auto errors_with = [&](const std::string& more) {
    return errors_of(including(text, {{"more", more}}));
  };
  EXPECT_THAT(
      errors_with("\nstreams: [{from: s, to: b}]"),
      ElementsAre(AllOf(HasSubstr("more:2: 'b' already subscribes"), HasSubstr("on line 4 of t.yaml"))));
  EXPECT_THAT(errors_with("\n\nconfig: {a: ${unset}}"),
              ElementsAre(HasSubstr("more:3: ${unset} has no value")));
  EXPECT_THAT(errors_with("a: 1\nb: [c"), ElementsAre(HasSubstr("more:2: bad YAML")));
  EXPECT_THAT(errors_with("bolts: {id: c}"), ElementsAre(HasSubstr("more:1: 'bolts' must be a list")));
  EXPECT_THAT(errors_with("- a"), ElementsAre(HasSubstr("more:1: an included file must be a map")));
  EXPECT_THAT(errors_of(including(text, {})), only(5, "there is no more"));
  EXPECT_THAT(loaded(including(text, {{"more", "includes: [{file: more}]"}})).notes,
              ElementsAre(HasSubstr("more:1: note: as in Flux")));
  EXPECT_THAT(errors_of(head + "includes: [" + repeated("{file: a},", 101) + "]"),
              only(3, "limit of 100 includes"));
}

TEST(JavaClasses, AreEachNamedOnceWithWhatDoesTheirJob) {
  EXPECT_THAT(errors_of(head + R"(components: [{id: pool, className: com.example.Pool, constructorArgs: [1]}]
bolts:
  - {id: a, className: org.apache.storm.testing.TestWordCounter, properties: [{name: x, ref: pool}]}
  - {id: b, className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout}
streams:
  - {from: s, to: a, grouping: {type: CUSTOM, customClass: {className: org.apache.storm.grouping.PartialKeyGrouping}}}
  - {from: a, to: b}
workerHooks: []
)"),
              ElementsAre("t.yaml:3: Gale does not run the Java class 'com.example.Pool'",
                          "t.yaml:5: Gale does not run the Java class "
                          "'org.apache.storm.testing.TestWordCounter'; the plugin 'count' does its job",
                          "t.yaml:6: this class belongs under 'spouts'",
                          AllOf(HasSubstr("t.yaml:8:"), HasSubstr("the grouping 'partial_key'"))));
  EXPECT_THAT(errors_of("name: t\ntopologySource: {className: com.example.Job}"),
              only(2, "'com.example.Job'"));
}

TEST(JavaClasses, OfShellComponentsTakeOnlyTheirOwnArgumentsAndMethods) {
  const auto errors_with = [](const std::string& keys) {
    return errors_of(
        head + "bolts: [{id: b, from: s, className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt, " +
        keys + "}]");
  };
  EXPECT_THAT(errors_with("constructorArgs: [python3, split.py]"),
              only(3, "'constructorArgs' must be a command"));
  EXPECT_THAT(errors_with("constructorArgs: [[x]], configMethods: [{name: setEnv, args: [{}]}]"),
              only(3, "setNamedStream"));
  EXPECT_THAT(errors_with("constructorArgs: [[x]], configMethods: [{name: setDefaultStream, args: [word]}]"),
              only(3, "as in [[word, count]]"));
}

TEST(Properties, AreReadAsJavaReadsThem) {
  EXPECT_THAT(
      parse_properties("p",
                       "\uFEFF# a = no\\\r\n! b = no\r\n\r\n  c=1\r\nd : 2 \nc 3\ne\\ f\\==g=\\\n   #h\\\\\n"
                       "i=\\t\\u00e4\\uD83D\\uDE00\\q\u00f6\nj\nk=\\"),
      ElementsAre(Pair("c", "3"), Pair("d", "2 "), Pair("e f=", "g=#h\\"),
                  Pair("i", "\t\u00e4\U0001F600q\u00f6"), Pair("j", ""), Pair("k", "")));
  EXPECT_THAT([] { parse_properties("p", "a=1\npath=C:\\users"); },
              testing::ThrowsMessage<TopologyError>(HasSubstr("p:2: \\u must")));
  EXPECT_THAT([] { parse_properties("p", "a=\xe4"); },
              testing::ThrowsMessage<TopologyError>(HasSubstr("p:1: the file is not valid UTF-8")));
}

TEST(Properties, StandBehindParametersAndHaveItems) {
  Source source = source_of(head + "config: {a: ${a}, b: ${b}, c: ${list[1]}}", {{"a", "set"}});
  source.properties = {{"a", "no"}, {"b", "'x: [y'"}, {"list", R"(["one", "two"])"}, {"unused", ""}};
  const Loaded result = loaded(source);
  EXPECT_EQ(result.plan.components[0].config, Data::map({{"a", "set"}, {"b", "x: [y"}, {"c", "two"}}));
  EXPECT_THAT(result.notes, IsEmpty());
  source.properties["list"] = "[one]";
  EXPECT_THAT(errors_of(source), only(3, "with an item '1'"));
}

}  // namespace
}  // namespace gale::topology
