#include "fixture.hpp"

namespace gale::topology {
namespace {

/// The bolts start on line 4, one a line.
std::string with_bolts(const Names& bolts, const std::string& streams = "") {
  std::string text = head + "bolts:\n";
  for (const std::string& bolt : bolts) text += "- {" + bolt + "}\n";
  return text + "streams: [" + streams + "]\n";
}

TEST(Components, AreSortedByIdWithConsecutiveTasks) {
  const Plan plan = plan_of(with_bolts({"id: z, plugin: sink, from: s, parallelism: 2",
                                        "id: B, plugin: split, from: s, parallelism: 2, numTasks: 5"}));
  std::vector<std::tuple<std::string, bool, int, int, int>> found;
  found.reserve(plan.components.size());
  for (const auto& c : plan.components) found.emplace_back(c.id, c.spout, c.executors, c.tasks, c.first_task);
  EXPECT_THAT(found, ElementsAre(std::tuple("B", false, 2, 5, 1), std::tuple("s", true, 1, 1, 6),
                                 std::tuple("z", false, 2, 2, 7)));
  EXPECT_EQ(plan.components[0].plugin.file, "/plugins/split.so");
}

TEST(Components, AndTopologiesHaveNamesThatAreSafeForFiles) {
  for (const std::string name : {"../up", "a.b", "a:b", "a\\b", "a b", "__system", "-rf", ""}) {
    EXPECT_THAT(errors_of(with_bolts({"id: '" + name + "', plugin: sink, from: s"})),
                only(4, "'id' must be"));
    EXPECT_THAT(errors_of("name: '" + name + "'\nspouts: [{id: s, plugin: source}]"),
                only(1, "'name' must be"));
  }
  EXPECT_THAT(errors_of(with_bolts({"plugin: sink, from: s, id: " + repeated("a", 101)})),
              only(4, "100 bytes"));
  EXPECT_THAT(errors_of(with_bolts({"id: Zähler_2-b, plugin: sink, from: s"})), IsEmpty());
}

TEST(Components, MustBeCompleteAndDistinct) {
  EXPECT_THAT(errors_of("spouts: [{id: s, plugin: source}]"), only(1, "needs 'name'"));
  EXPECT_THAT(errors_of("name: t"), only(1, "needs 'spouts'"));
  EXPECT_THAT(errors_of("name: t\nspouts: []"), only(2, "at least one spout"));
  EXPECT_THAT(errors_of(with_bolts({"plugin: sink"}, "{from: s, to: b}")), only(4, "a bolt needs 'id'"));
  EXPECT_THAT(errors_of(with_bolts({"id: b, from: s"})), only(4, "a bolt needs 'plugin'"));
  EXPECT_THAT(errors_of(with_bolts({"id: s, plugin: sink"})),
              only(4, "duplicate id 's'; it is already used on line 2"));
  EXPECT_THAT(errors_of(with_bolts({"id: b, plugin: spilt, from: s"})), only(4, "did you mean 'split'?"));
  EXPECT_THAT(errors_of(with_bolts({"id: b, plugin: source, from: s"})), only(4, "is a spout, not a bolt"));
  EXPECT_THAT(errors_of(with_bolts({"id: b, plugin: sink, from: s, parallelism: 0"})), only(4, "at least 1"));
}

TEST(Components, AreLimitedInTasksSubscriptionsAndConfig) {
  EXPECT_THAT(errors_of(with_bolts({"id: b, plugin: sink, from: s, numTasks: 9999"})), IsEmpty());
  EXPECT_THAT(errors_of(with_bolts({"id: b, plugin: sink, from: s, numTasks: 10000"})),
              only(4, "limit of 10000 tasks"));
  EXPECT_THAT(errors_of(with_bolts({"id: b, plugin: sink, from: s, parallelism: 4294967297"})),
              only(4, "limit of 10000 tasks"));
  Names bolts;
  std::string all = "x-all: &all [s";
  for (int i = 0; i < 100; ++i) {
    bolts.push_back(fmt::format("id: b{}, plugin: pass, from: *all", i));
    all += fmt::format(", b{}", i);
  }
  EXPECT_THAT(errors_of(all + "]\n" + with_bolts(bolts)), only(1, "limit of 10000 subscriptions"));
  EXPECT_THAT(errors_of(all + "]\n" + with_bolts(bolts) + "config: {big: " + repeated("x", 900'000) + "}"),
              ElementsAre(HasSubstr("once for each component, is past the limit of 16 MiB")));
}

TEST(Components, ThatNeedAConnectorWhichIsNotBuiltSayWhatToInstall) {
  EXPECT_THAT(errors_of(with_bolts({"id: b, plugin: redis, from: s"})), only(4, "install libhiredis-dev"));
}

TEST(Flux, HintsForItsSchedulerGetANote) {
  EXPECT_THAT(
      loaded(source_of(with_bolts({"id: b, plugin: sink, cpuLoad: 10"}, "{name: label, from: s, to: b}")))
          .notes,
      only(4, "'cpuLoad' has no meaning"));
}

TEST(Streams, CanBeNamedInEveryForm) {
  for (const std::string& text :
       {with_bolts({"id: b, plugin: sink, from: [s, s.side]"}),
        with_bolts({"id: b, plugin: sink, from: s.default"}, "{from: s.side, to: b}"),
        with_bolts({"id: b, plugin: sink, from: s"}, "{from: s, to: b, grouping: {streamId: side}}")}) {
    const Plan plan = plan_of(text);
    ASSERT_EQ(plan.edges.size(), 2);
    for (std::uint32_t i = 0; i < 2; ++i) {
      EXPECT_EQ(std::tuple(plan.edges[i].from, plan.edges[i].stream, plan.edges[i].to), std::tuple(1, i, 0));
      EXPECT_EQ(plan.edges[i].grouping, GroupingType::shuffle);
    }
  }
}

TEST(Streams, MustJoinWhatExists) {
  const Names sink{"id: sink, plugin: sink"};
  EXPECT_THAT(errors_of(with_bolts(sink)), only(4, "bolt 'sink' has no input"));
  EXPECT_THAT(errors_of(with_bolts(sink, "{from: s, to: snik}")), only(5, "did you mean 'sink'?"));
  EXPECT_THAT(errors_of(with_bolts(sink, "{from: other, to: sink}")), only(5, "the components are: s, sink"));
  EXPECT_THAT(errors_of(with_bolts(sink, "{from: s.sied, to: sink}")),
              only(5, "no stream 'sied'; did you mean 'side'?"));
  EXPECT_THAT(errors_of(with_bolts(sink, "{from: s, to: sink}, {from: sink, to: s}")),
              only(5, "a spout has no inputs"));
  EXPECT_THAT(errors_of(with_bolts(sink, "{from: s, to: sink}, {from: s, to: sink}")),
              only(5, "already subscribes"));
  EXPECT_THAT(errors_of(with_bolts(sink, "{from: s.side, to: sink, grouping: {streamId: default}}")),
              only(5, "different streams"));
  EXPECT_THAT(errors_of(with_bolts({"id: b, plugin: split, from: s.side"})),
              only(4, "bolt 'b' needs the field 'a', which 's.side' does not emit"));
}

TEST(Shapes, FlowDownstreamWhateverTheOrderOfTheFile) {
  const Plan plan = plan_of(with_bolts({"id: a, plugin: pass, from: z, options: {add: e}",
                                        "id: z, plugin: pass, from: s, options: {add: d}"}));
  EXPECT_THAT(component_of(plan, "a").streams.at(0).fields, ElementsAre("a", "b", "c", "d", "e"));
}

TEST(Shapes, SettleRoundACycle) {
  const Plan plan = plan_of(
      with_bolts({"id: p, plugin: pass, from: [s, q]", "id: q, plugin: pass, from: p, options: {add: d}",
                  "id: r, plugin: sink, from: p, grouping: {type: fields, args: [d]}"}));
  EXPECT_THAT(component_of(plan, "p").streams.at(0).fields, ElementsAre("a", "b", "c", "d"));
  EXPECT_EQ(plan.edges.size(), 4);
  EXPECT_THAT(errors_of(with_bolts({"id: p, plugin: pair, from: [s, q]", "id: q, plugin: pass, from: p"})),
              IsEmpty());
}

TEST(Shapes, ThatCannotSettleOrBeReachedAreRefused) {
  EXPECT_THAT(errors_of(with_bolts({"id: w, plugin: widen, from: [s, w]"})),
              only(4, "change each time round"));
  EXPECT_THAT(errors_of(with_bolts({"id: p, plugin: pass, from: q", "id: q, plugin: pass, from: p"})),
              only(4, "no spout is upstream"));
  EXPECT_THAT(errors_of(with_bolts({"id: p, plugin: pair, from: s"})),
              only(4, "bolt 'p': it needs two inputs"));
}

TEST(Errors, AreAllReportedInOrderWithoutTheirEchoes) {
  EXPECT_THAT(
      errors_of(with_bolts({"id: p, plugin: nothing, from: s", "id: q, plugin: pass, from: p",
                            "id: r, plugin: split, from: q, paralelism: 2",
                            "id: u, plugin: count, from: r, options: {key: wrod}"}) +
                "config: {topology.workers: ${n}}"),
      ElementsAre(HasSubstr(":4: unknown bolt plugin"), HasSubstr(":6: unknown key 'paralelism'"),
                  HasSubstr(":7: bolt 'u' needs the field 'wrod'"), HasSubstr(":9: ${n} has no value")));
}

TEST(Errors, StopWhenThereAreTooManyToRead) {
  const Names errors = errors_of(with_bolts(Names(500, "plugin: sink")));
  EXPECT_EQ(errors.size(), 201);
  EXPECT_EQ(errors.back(), "There are more errors than these.");
}

}  // namespace
}  // namespace gale::topology
