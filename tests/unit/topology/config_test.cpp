#include "fixture.hpp"
#include "topology/guarantee.hpp"

namespace gale::topology {
namespace {

/// The config is on line 3. There are four executors: the spout s, and three of the bolt b.
std::string with_config(const std::string& config, const std::string& own = "") {
  return head + "config: {" + config + "}\nbolts: [{id: b, plugin: sink, from: s, parallelism: 3, config: {" +
         own + "}}]";
}

TEST(Config, HasDefaults) {
  const Plan plan = plan_of(with_config("topology.max.spout.pending: null"));
  EXPECT_EQ(plan.guarantee, Guarantee::at_least_once);
  EXPECT_EQ(plan.workers, 1);
  EXPECT_EQ(plan.ackers, 1);
  EXPECT_EQ(plan.timeout, 30s);
  EXPECT_EQ(plan.max_attempts, 10);
  EXPECT_EQ(plan.checkpoint_interval, 1s);
  EXPECT_EQ(plan.directory, "/topologies");
  EXPECT_EQ(component_of(plan, "s").max_pending, 32'768);
  EXPECT_EQ(component_of(plan, "b").tick, 0s);
}

TEST(Config, ReadsEachKey) {
  const Plan plan = plan_of(
      with_config("topology.workers: 3, topology.message.timeout.secs: 0.25, topology.max.attempts: '4', "
                  "topology.checkpoint.interval.ms: 50, topology.max.spout.pending: 1, "
                  "topology.tick.tuple.freq.secs: 0.1"));
  EXPECT_EQ(plan.workers, 3);
  EXPECT_EQ(plan.ackers, 3);
  EXPECT_EQ(plan.timeout, 250ms);
  EXPECT_EQ(plan.max_attempts, 4);
  EXPECT_EQ(plan.checkpoint_interval, 50ms);
  EXPECT_EQ(component_of(plan, "s").max_pending, 1);
  EXPECT_EQ(component_of(plan, "s").tick, 0s);
  EXPECT_EQ(component_of(plan, "b").tick, 100ms);
}

TEST(Config, RefusesValuesOutOfRange) {
  EXPECT_THAT(errors_of(with_config("topology.workers: 0")), only(3, "at least 1"));
  EXPECT_THAT(errors_of(with_config("topology.workers: 257")), only(3, "limit of 256 workers"));
  EXPECT_THAT(errors_of(with_config("topology.max.spout.pending: 0")), only(3, "at least 1"));
  EXPECT_THAT(errors_of(with_config("topology.acker.executors: -1")), only(3, "at least 0"));
  EXPECT_THAT(errors_of(with_config("topology.message.timeout.secs: 0")), only(3, "from 0.001"));
  EXPECT_THAT(errors_of(with_config("topology.message.timeout.secs: 1e300")), only(3, "up to a year"));
  EXPECT_THAT(errors_of(with_config("topology.tick.tuple.freq.secs: 5s")), only(3, "finite number"));
}

TEST(Config, LowersWhatCannotBeUsedAndSaysSo) {
  const Loaded result = loaded(source_of(
      with_config("topology.workers: 9, topology.acker.executors: 7, topology.max.spout.pending: 1000000")));
  EXPECT_EQ(result.plan.workers, 4);
  EXPECT_EQ(result.plan.ackers, 4);
  EXPECT_EQ(component_of(result.plan, "s").max_pending, 131'072);
  EXPECT_THAT(result.notes,
              ElementsAre(HasSubstr("to 131072"), HasSubstr("from 9 to 4"), HasSubstr("from 7 to 4")));
}

TEST(Config, TellsNearMissesFromStormsKeysAndTheUsersOwn) {
  for (const std::string entry :
       {"topology.worker: 2", "Topology.Workers: 2", "topology_workers: 2", "topology: {workers: 2}"}) {
    EXPECT_THAT(errors_of(with_config(entry)), only(3, "did you mean 'topology.workers'?"));
  }
  EXPECT_THAT(errors_of(with_config("topology.message.timeout: 2")),
              only(3, "'topology.message.timeout.secs'?"));
  const Loaded result = loaded(source_of(with_config("topology.worker.childopts: -Xmx1g, my.key: [1]")));
  EXPECT_THAT(result.notes, only(3, "'topology.worker.childopts' has no meaning"));
  EXPECT_EQ(component_of(result.plan, "b").config["my.key"], Data::list({1}));
}

TEST(Config, OfAComponentGoesOnTopOfTheTopologys) {
  const Plan plan = plan_of(with_config("topology.tick.tuple.freq.secs: 5, p: 1, q: 1",
                                        "topology.tick.tuple.freq.secs: 0, topology.tasks: 7, q: 2"));
  const ComponentPlan& bolt = component_of(plan, "b");
  EXPECT_EQ(bolt.tick, 0s);
  EXPECT_EQ(bolt.tasks, 7);
  EXPECT_EQ(bolt.config["p"], Value(1));
  EXPECT_EQ(bolt.config["q"], Value(2));
  EXPECT_EQ(component_of(plan, "s").config["q"], Value(1));
  EXPECT_THAT(errors_of(with_config("", "topology.message.timeout.secs: 1")), only(4, "whole topology"));
}

TEST(Config, CapsTasksAsStormDoes) {
  const Loaded result = loaded(source_of(with_config("topology.max.task.parallelism: 2")));
  EXPECT_EQ(component_of(result.plan, "b").tasks, 2);
  EXPECT_EQ(component_of(result.plan, "b").executors, 2);
  EXPECT_THAT(result.notes, only(4, "lowered from 3 to 2"));
}

TEST(Config, OnTheCommandLineWins) {
  Source source = source_of(with_config("topology.workers: many"));
  source.overrides = {
      {"topology.workers", "9"}, {"topology.workers", "2"}, {"flag", "true"}, {"list", "[a]"}};
  const Plan plan = loaded(source).plan;
  EXPECT_EQ(plan.workers, 2);
  EXPECT_EQ(plan.components[0].config, Data::map({{"topology.workers", 2}, {"flag", true}, {"list", "[a]"}}));
  source.overrides = {{"topology.workers", "two"}};
  EXPECT_THAT(errors_of(source), only(command_line, "'topology.workers' must be a whole number"));
}

TEST(Guarantee, IsAtMostOnceWithoutAckersOrByName) {
  for (const char* config : {"topology.acker.executors: 0", "topology.guarantee: at-most-once",
                             "topology.guarantee: AT_MOST_ONCE, topology.acker.executors: 2"}) {
    const Plan plan = plan_of(with_config(config));
    EXPECT_EQ(plan.guarantee, Guarantee::at_most_once);
    EXPECT_EQ(plan.ackers, 0);
    EXPECT_THAT(guarantee_lines(plan), ElementsAre(HasSubstr("at-most-once")));
  }
}

TEST(Guarantee, ThatCannotBeKeptIsRefused) {
  EXPECT_THAT(errors_of(with_config("topology.guarantee: at-least-once, topology.acker.executors: 0")),
              only(3, "needs ackers"));
  EXPECT_THAT(
      errors_of("name: t\nconfig: {topology.guarantee: at-least-once}\nspouts: [{id: in, plugin: stdin}]"),
      only(3, "spout 'in' cannot rewind (it reads a pipe)"));
}

TEST(Guarantee, NamesTheSpoutThatWeakensIt) {
  EXPECT_THAT(guarantee_lines(plan_of(head)), ElementsAre(HasSubstr("at-least-once from end to end")));
  EXPECT_THAT(guarantee_lines(plan_of("name: t\nspouts: [{id: in, plugin: stdin}]")),
              ElementsAre(HasSubstr("at-least-once, except"),
                          HasSubstr("'in', which cannot rewind (it reads a pipe)")));
}

}  // namespace
}  // namespace gale::topology
