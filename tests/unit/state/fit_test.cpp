#include "checkpoint/fit.hpp"

#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

using topology::StateKind;

class Fit : public testing::Test {
 protected:
  Fit() {
    bolt.plugin.name = "counter";
    bolt.key = {"word"};
    bolt.states = {{"totals", StateKind::keyed, "int64", 2}};
  }

  /// As if the bolt had run as it is now.
  void save(const checkpoint::Chain& chain = {{"file"}}) {
    saved.components = {{bolt.id, bolt.key, {}, bolt.states, {{{{}}}, {{chain}}}}};
  }

  [[nodiscard]] Names causes(bool published = true) const {
    Names all;
    for (const checkpoint::Misfit& misfit : misfits(saved, published, plan)) {
      EXPECT_EQ(misfit.component, "count");
      all.push_back(misfit.cause);
    }
    return all;
  }

  topology::Plan plan = PlanBuilder(1, 1).bolt("count", 2).build();
  topology::ComponentPlan& bolt = plan.components[0];
  checkpoint::Manifest saved;
};

TEST_F(Fit, HoldsThroughNewTaskCountsPluginsAndStates) {
  save();
  bolt.tasks = 7;
  bolt.plugin.name = "another";
  bolt.states.insert(bolt.states.begin(), {"new", StateKind::task, "string"});
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(Fit, FailsForAllThatWouldBeDroppedOrMisreadUnlessNothingWasSaved) {
  const std::vector<std::pair<std::function<void()>, std::string>> changes{
      {[&] { bolt.id = "renamed"; }, "would be dropped, since the topology no longer has that component"},
      {[&] { bolt.states[0].name = "sums"; },
       "would be dropped, since the plugin 'counter' does not keep it"},
      {[&] { bolt.states[0].kind = StateKind::task; }, "was of the kind 'keyed', and is now 'task'"},
      {[&] { bolt.key = {"word", "day"}; }, "is by the key [word], which is now [word, day]"},
      {[&] { bolt.states[0].version = 1; }, "has version 2, newer than the plugin's 1"},
      {[&] { bolt.states[0].version = 3; }, "has version 2, and the plugin has no migration to its 3"},
      {[&] { bolt.states[0].type = "string"; },
       "has the type int64, which is now string with no new version"}};
  const topology::ComponentPlan original = bolt;
  for (const auto& [change, cause] : changes) {
    bolt = original;
    save();
    change();
    EXPECT_THAT(causes(), ElementsAre("the saved state 'totals' of 'count' " + cause));
    saved.components[0].tasks[1].states[0].clear();
    EXPECT_THAT(causes(), IsEmpty());
  }
}

TEST_F(Fit, HoldsForANewTypeWithAMigration) {
  save();
  bolt.states[0] = {"totals", StateKind::keyed, "string", 3, true};
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(Fit, OfATasksStateNeedsAMergeOnlyForAnotherNumberOfTasks) {
  bolt.states[0].kind = StateKind::task;
  save();
  bolt.key = {"other"};
  EXPECT_THAT(causes(), IsEmpty());
  bolt.tasks = 3;
  EXPECT_THAT(causes(), ElementsAre(HasSubstr("each of 2 tasks, and with no `merge` it cannot go to 3")));
  bolt.states[0].merges = true;
  EXPECT_THAT(causes(), IsEmpty());
}

TEST_F(Fit, OfAPositionHoldsForAnyNumberOfTasksButNotInAnotherFormat) {
  bolt.states[0].kind = StateKind::position;
  save();
  bolt.tasks = 3;
  EXPECT_THAT(causes(), IsEmpty());
  bolt.states[0].name = "offsets";
  EXPECT_THAT(causes(), ElementsAre(HasSubstr("the saved position 'totals' of 'count' would be dropped")));
}

TEST_F(Fit, NeedsASinkForOutputThatMayNotBePublished) {
  save();
  saved.components[0].tasks[1].output = {"file"};
  EXPECT_THAT(causes(true), IsEmpty());
  EXPECT_THAT(causes(false),
              ElementsAre(HasSubstr("'count' has committed output that may not be published")));
  bolt.commits = true;
  EXPECT_THAT(causes(false), IsEmpty());
}

}  // namespace
}  // namespace gale::test
