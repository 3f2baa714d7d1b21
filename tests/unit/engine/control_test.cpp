#include "base/secrets.hpp"
#include "control/messages.hpp"
#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

template <class Record>
Record sent(const Record& record) {
  return control::decode<Record>(control::encode(record));
}

TEST(Control, CarriesADirectiveWhole) {
  const control::Directive directive{.incarnation = ~0U,
                                     .cause = "lost",
                                     .phase = control::Phase::exit,
                                     .stop = true,
                                     .nodes = {{"in", "out"}},
                                     .suspects = {{1, ~std::uint64_t{0}, 2, "crashed"}},
                                     .restarts = 3,
                                     .has_run = true,
                                     .deaths_seen = 4,
                                     .strikes = 5,
                                     .failure = "why"};
  EXPECT_EQ(sent(directive), directive);
}

TEST(Control, CarriesAnObservationsNodesAndDeaths) {
  const control::NodeState node{{"in", "out"}, 1, 2, true, 3, "link", "fatal"};
  const control::Observation seen = sent(control::Observation{
      7, {node}, {{1, 2, "how", true, 5s, {3, control::CrashNote::Cause::stuck, ~std::uint64_t{0}}}}});
  EXPECT_EQ(seen.restarts, 7);
  EXPECT_THAT(seen.nodes, ElementsAre(node));
  const control::Death& death = seen.deaths.at(0);
  EXPECT_EQ(std::tie(death.number, death.node, death.how, death.from_outside, death.lived),
            std::tuple(1, 2, "how", true, 5s));
  EXPECT_EQ(std::tie(death.note.task, death.note.cause, death.note.tuple),
            std::tuple(3, control::CrashNote::Cause::stuck, ~std::uint64_t{0}));
}

TEST(Control, CarriesAPlansOptionsWithTheirTypesOrderAndSecretReferences) {
  control::Assignment assignment{
      PlanBuilder(2, 1).spout("in").bolt("out", 2, 3).edge("in", "out", GroupingType::fields).build()};
  const Data options = Data::map({{"z", 1.0},
                                  {"y", std::numeric_limits<std::int64_t>::min()},
                                  {"x", Data::list({true, nullptr, Data::map({}), 0.1})},
                                  {"w", "a" + secret_reference("TOKEN")}});
  assignment.plan.components[1].plugin.options = options;
  assignment.plan.components[1].tick = 1500ms;
  const control::Assignment back = sent(assignment);
  EXPECT_EQ(back.plan.components.at(1).plugin.options, options);
  EXPECT_EQ(back.plan.components.at(1).tick, 1500ms);
  EXPECT_THAT(back.plan.edges.at(0).key, ElementsAre(1));
  EXPECT_EQ(control::encode(back), control::encode(assignment));
}

TEST(Control, CarriesAReportWhoseErrorQuotesAnyBytes) {
  const control::Report report = sent(control::Report{
      .executors = {
          {.tasks = {{.acked = std::uint64_t{1} << 60U}}, .last_error = "a\xff", .latency = {0, 2}}}});
  EXPECT_EQ(report.executors.at(0).tasks.at(0).acked, std::uint64_t{1} << 60U);
  EXPECT_EQ(report.executors.at(0).last_error, "a\uFFFD");
  EXPECT_THAT(report.executors.at(0).latency, ElementsAre(0, 2));
}

TEST(Control, RefusesANewerFormatByNameAndAnythingThatIsNoSuchRecord) {
  EXPECT_THAT([] { control::decode<control::Directive>(R"({"stop": true, "format": 2})"); },
              throws("format 2, from a newer version"));
  for (const char* text :
       {"", "[]", R"({"stop": true})", R"({"format": 1})", R"({"stop": "no", "format": 1})"}) {
    EXPECT_THROW(control::decode<control::Directive>(text), std::exception) << text;
  }
}

}  // namespace
}  // namespace gale::test
