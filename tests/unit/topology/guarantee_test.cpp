// How managed state, positions and committing sinks decide the guarantee, and what they rule out.
#include "topology/guarantee.hpp"

#include "fixture.hpp"

namespace gale::topology {
namespace {

/// The config is on line 2, the spout s on line 3, and the bolts are on line 4.
std::string pipeline(const std::string& config, const std::string& spout, const std::string& bolts) {
  return fmt::format("name: t\nconfig: {{{}}}\nspouts: [{{id: s, plugin: {}}}]\nbolts: [{}]\n", config, spout,
                     bolts);
}

const std::string keeper = "{id: k, plugin: keep, from: s}";
const std::string exactly = "topology.guarantee: exactly-once";

TEST(Guarantee, IsExactlyOnceWhereverThereIsState) {
  const std::string bolts = keeper + ", {id: out, plugin: commit, from: k}";
  EXPECT_THAT(guarantee_lines(plan_of(pipeline("", "log", bolts))),
              ElementsAre("Guarantee: exactly-once from end to end, because there is state in 'k'."));
  const Loaded raised = loaded(source_of(pipeline("topology.guarantee: at-least-once", "log", bolts)));
  EXPECT_EQ(raised.plan.guarantee, Guarantee::exactly_once);
  EXPECT_THAT(raised.notes, only(2, "'k' keeps state, which takes checkpoints"));
}

TEST(Guarantee, OfPositionsAndCommittingSinksIsExactlyOnceOnlyByName) {
  for (const std::string sink : {"commit", "upsert"}) {
    const std::string bolts = "{id: out, from: s, plugin: " + sink + "}";
    const Plan unnamed = plan_of(pipeline("", "log", bolts));
    EXPECT_TRUE(unnamed.guarantee == Guarantee::at_least_once && is_resumable(unnamed));
    EXPECT_THAT(guarantee_lines(plan_of(pipeline(exactly, "log", bolts))),
                ElementsAre("Guarantee: exactly-once from end to end, as was asked for."));
  }
}

TEST(Guarantee, WithStateAndNoAckersMustBeNamedAtMostOnce) {
  EXPECT_THAT(errors_of(pipeline("topology.acker.executors: 0", "log", keeper)),
              only(2, "'k' keeps state, and checkpoints need an acker"));
  const Plan plan = plan_of(pipeline("topology.guarantee: at-most-once", "log", keeper));
  EXPECT_FALSE(is_resumable(plan));
  EXPECT_THAT(guarantee_lines(plan), ElementsAre(HasSubstr("as is the state of 'k'")));
}

TEST(Guarantee, NamesEachSourceAndSinkThatWeakensExactlyOnce) {
  EXPECT_THAT(
      guarantee_lines(plan_of(pipeline("", "source", keeper + ", {id: out, plugin: sink, from: k}"))),
      ElementsAre(HasSubstr("exactly-once within the topology"), HasSubstr("'out', which cannot commit"),
                  HasSubstr("'s', which cannot rewind (it saves no position)")));
}

TEST(Guarantee, OfExactlyOnceByNameRefusesWhatWouldWeakenIt) {
  EXPECT_THAT(errors_of(pipeline(exactly, "source", keeper)), only(3, "spout 's' cannot rewind"));
  EXPECT_THAT(errors_of(pipeline(exactly, "log", "{id: out, plugin: sink, from: s}")),
              only(4, "bolt 'out' cannot commit"));
}

TEST(Guarantee, TrustsAPositionOnlyWhereCheckpointsAreTaken) {
  EXPECT_THAT(
      guarantee_lines(plan_of(pipeline("", "log", "{id: c, plugin: count, from: s, options: {key: [a]}}"))),
      ElementsAre(HasSubstr("at-least-once, except"), HasSubstr("cannot rewind (it is a pipe)"),
                  HasSubstr("cannot be resumed, because results are only in the memory of 'c'")));
}

TEST(Checkpoints, AreRefusedForABoltThatKeepsResultsInItsOwnMemory) {
  const std::string counter = "{id: c, plugin: count, from: s, options: {key: [a]}}";
  EXPECT_THAT(errors_of(pipeline("", "log", keeper + ", " + counter)),
              only(4, "'k' keeps state, but bolt 'c' keeps results in its own memory"));
}

TEST(Checkpoints, AreRefusedForACycleUnlessNothingIsTracked) {
  const std::string loop = keeper + ", {id: p, plugin: pass, from: [k, p]}";
  EXPECT_THAT(errors_of(pipeline("", "log", loop)),
              only(4, "cannot be taken of the cycle from 'p' back to 'p'"));
  EXPECT_THAT(errors_of(pipeline("topology.guarantee: at-most-once", "log", loop)), IsEmpty());
}

TEST(Checkpoints, TakeTheirSettingsFromTheConfig) {
  const Plan plan =
      plan_of(pipeline("topology.checkpoint.url: 'file:///var/gale', topology.checkpoint.interval.ms: 50, "
                       "topology.state.max.mb: 64",
                       "log", keeper));
  EXPECT_EQ(std::tuple(plan.checkpoint_folder, plan.checkpoint_interval, plan.state_limit_mb),
            std::tuple("/var/gale", 50ms, 64U));
  EXPECT_THAT(errors_of(pipeline("topology.checkpoint.url: here", "log", keeper)),
              only(2, "a folder, as file:///path or /path"));
}

TEST(State, IsRefusedWhereItWouldBeSplit) {
  const std::string keyless = "{id: k, plugin: keep, from: s, options: {key: []}, parallelism: ";
  EXPECT_THAT(errors_of(pipeline("", "log", keyless + "1}")), IsEmpty());
  EXPECT_THAT(errors_of(pipeline("", "log", keyless + "2}")),
              only(4, "no key, so its 2 tasks would split it"));
  const std::string two_tasks = pipeline("", "source", "{id: k, plugin: keep, parallelism: 2}");
  for (const char* grouping :
       {"shuffle", "all", "{type: partial_key, args: [a]}", "{type: fields, args: [b]}"}) {
    EXPECT_THAT(errors_of(two_tasks + "streams: [{from: s, to: k, grouping: " + grouping + "}]"),
                only(5, "'k'"))
        << grouping;
  }
}

TEST(State, IsForBoltsAndAPositionForSpouts) {
  EXPECT_THAT(errors_of(pipeline("", "hoard", keeper)), only(3, "the plugin of 's' cannot keep 'seen'"));
  EXPECT_THAT(errors_of(pipeline("", "log", "{id: b, plugin: seek, from: s}")),
              only(4, "the plugin of 'b' cannot keep 'offset'"));
}

}  // namespace
}  // namespace gale::topology
