#include "base/secrets.hpp"
#include "fixture.hpp"

namespace gale::topology {
namespace {

std::string substituted(const std::string& value, const Parameters& parameters = {}) {
  return std::string(options_of("text: " + value, parameters)["text"].text());
}

TEST(Substitution, WorksInFlowMapsQuotesAndBlocks) {
  EXPECT_EQ(substituted("${x}", {{"x", "v"}}), "v");
  EXPECT_EQ(substituted("a${x}b${x}", {{"x", "v"}}), "avbv");
  EXPECT_EQ(substituted(R"("${x} ${y:-\t}")", {{"x", "v"}}), "v \t");
  EXPECT_EQ(plan_of(head + "config:\n  k: |\n    ${x}\n", {{"x", "v"}}).components[0].config["k"].text(),
            "v\n");
}

TEST(Substitution, TakesTheDefaultOnlyWhenNothingIsSet) {
  EXPECT_EQ(substituted("${x:--}"), "-");
  EXPECT_EQ(substituted("${x:-}"), "");
  EXPECT_EQ(substituted("${x:-http://h/?a=[1],b: {c} #d}"), "http://h/?a=[1],b: {c} #d");
  EXPECT_EQ(substituted("${x:-${y:-deep}}"), "deep");
  EXPECT_EQ(substituted("${x:-${unset}}", {{"x", ""}}), "");
}

TEST(Substitution, NeverAddsStructureOrReferences) {
  for (const char* value :
       {"a, int: 5", "[1, 2]", "}}]\nname: u", "*a", "# b", "'\"", "${y}", "${secret:key}", "null"}) {
    const Data options = options_of("text: ${x}", {{"x", value}});
    EXPECT_EQ(options["text"].text(), value);
    EXPECT_TRUE(options["int"].is_null());
  }
  EXPECT_EQ(options_of("any: {${x}: {k: 1}}", {{"x", "<<"}})["any"]["<<"]["k"], Value(1));
}

TEST(Substitution, LeavesTheTypeToThePlace) {
  const Data options = options_of("text: ${n}, int: '${n}', any: [${n}, '${n}']", {{"n", "007"}});
  EXPECT_EQ(options["text"], Value("007"));
  EXPECT_EQ(options["int"], Value(7));
  EXPECT_EQ(options["any"], Data::list({7, "007"}));
  EXPECT_EQ(options_of("wait: ${wait:-}")["wait"], Value(1'000'000'000));
}

TEST(Substitution, IgnoresCommentsAndEscapes) {
  EXPECT_THAT(errors_of("# ${unset} ${ ${secret:../x}\n" + head + "config: {a: 1} # ${unset}"), IsEmpty());
  EXPECT_EQ(substituted("$${x}"), "${x}");
  EXPECT_EQ(substituted(R"("$${", int: 1)"), "${");
  EXPECT_EQ(substituted("$x $$ 5$"), "$x $$ 5$");
}

TEST(Substitution, ReadsTheEnvironment) {
  Source source = source_of(with_options("text: ${ENV-A}/${ENV-EMPTY:-e}/${ENV-B:-b}"));
  source.environment = [](const std::string& name) -> std::optional<std::string> {
    if (name == "B") return std::nullopt;
    return name == "A" ? "a" : "";
  };
  EXPECT_EQ(component_of(loaded(source).plan, "b").plugin.options["text"].text(), "a/e/b");
}

TEST(Substitution, ReportsEachBadReferenceOnce) {
  EXPECT_THAT(errors_of(with_options("int: ${n}")), only(3, "${n} has no value; pass --set n=VALUE"));
  EXPECT_THAT(errors_of(with_options("int: ${ENV-N}")), only(3, "environment variable N is not set"));
  EXPECT_THAT(errors_of(with_options("text: ${a b}")), only(3, "a reference is"));
  EXPECT_THAT(errors_of(with_options("text: ${}")), only(3, "a reference is"));
  EXPECT_THAT(errors_of(with_options("text: '${a'")), only(3, "never closed"));
  EXPECT_THAT(errors_of(with_options("text: ${x}"), {{"x", "\xFF"}}), only(3, "not UTF-8"));
  EXPECT_THAT(errors_of(with_options("text: ${x}"), {{"x", secret_reference("a")}}),
              only(3, "not UTF-8 text"));
}

TEST(Substitution, IsBounded) {
  EXPECT_THAT(errors_of(with_options("text: " + repeated("${x}", 200)), {{"x", repeated("v", 100'000)}}),
              only(3, "limit of 16 MiB"));
  EXPECT_THAT(errors_of(with_options("text: " + repeated("${x:-", 100) + repeated("}", 100))),
              only(3, "nesting limit of 64"));
}

TEST(Substitution, ReportsParametersThatTheFileDoesNotUse) {
  const std::string text = with_options("text: ${output:--}");
  EXPECT_THAT(errors_of(text, {{"ouptut", "f"}}), only(command_line, "did you mean 'output'?"));
  EXPECT_THAT(loaded(source_of(text, {{"colour", "red"}})).notes,
              only(command_line, "--set colour has no effect"));
  EXPECT_THAT(loaded(source_of(text, {{"output", "f"}})).notes, IsEmpty());
}

TEST(Secrets, StayReferencesInThePlanAndAreSpeltOutForPlugins) {
  DescribedPlugins plugins;
  const Plan plan = load(source_of(with_options("text: u:${secret:db.key}@h")), plugins).plan;
  EXPECT_EQ(component_of(plan, "b").plugin.options["text"].text(), "u:" + secret_reference("db.key") + "@h");
  EXPECT_THAT(component_of(plan, "b").plugin.secret_options, ElementsAre("pin"));
  EXPECT_EQ(plugins.contexts.at("b")["options"]["text"].text(), "u:${secret:db.key}@h");
}

TEST(Secrets, HavePlainFileNamesAndStandOnlyForText) {
  for (const char* name : {"../x", "a/b", "..", ""}) {
    EXPECT_THAT(errors_of(with_options(fmt::format("text: ${{secret:{}}}", name))),
                only(3, "plain file name"));
  }
  EXPECT_THAT(errors_of(with_options("int: ${secret:n}")), only(3, "whole number, not '${secret:n}'"));
}

TEST(Secrets, NeverShowInMessages) {
  EXPECT_THAT(errors_of(with_options("pin: hunter2")),
              ElementsAre("t.yaml:3: option 'pin' must be a whole number"));
  EXPECT_THAT(errors_of(head + "bolts: [{id: b, plugin: picky, from: s, options: {token: hunter2}}]"),
              ElementsAre("t.yaml:3: bolt 'b': bad token ***"));
  EXPECT_THAT(errors_of(with_options("int: amqp://me:hunter2" + repeated("x", 200) + "@host")),
              only(3, "not 'amqp://me:***@host'"));
}

}  // namespace
}  // namespace gale::topology
