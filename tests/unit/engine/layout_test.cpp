#include "topology/layout.hpp"

#include "simulation/simulator/random_plan.hpp"
#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

TEST(Layout, SplitsFiveTasksOnThreeExecutorsAsStormDoes) {
  const topology::Layout layout(PlanBuilder(2, 1).spout("words").bolt("count", 3, 5).build());
  std::vector<std::array<std::uint32_t, 3>> places;
  for (const auto& place : layout.executors())
    places.push_back({place.first_task, place.tasks, place.worker});
  EXPECT_THAT(places, ElementsAre(ElementsAre(1, 2, 0), ElementsAre(3, 2, 1), ElementsAre(5, 1, 0),
                                  ElementsAre(6, 1, 1)));
  EXPECT_EQ(layout.task_name(5), "count[5]");
  EXPECT_EQ(layout.task_name(6), "words[6]");
  EXPECT_THAT(layout.workers_of(0), ElementsAre(0, 1));
  EXPECT_THAT(layout.workers_of(1), ElementsAre(1));
}

TEST(Layout, GivesASpoutItsOwnWorkersAckerIfThereIsOne) {
  const topology::Layout layout(PlanBuilder(3, 2).spout("in", 3).build());
  EXPECT_THAT((std::array{layout.acker_of(1), layout.acker_of(2), layout.acker_of(3)}), ElementsAre(0, 1, 0));
  EXPECT_EQ(layout.nodes(), 5);
  EXPECT_EQ(layout.node_name(2), "worker 2");
  EXPECT_EQ(layout.node_name(layout.node_of_acker(1)), "acker 1");
}

TEST(Layout, FusesABoltToOneSenderWithAsManyExecutorsUnlessInACycleOrWithAnotherGrouping) {
  using enum GroupingType;
  PlanBuilder builder(2, 1);
  builder.spout("in", 2)
      .spout("more", 2)
      .bolt("a", 2, 5)
      .bolt("b", 2)
      .bolt("wide", 3)
      .bolt("mixed", 2)
      .bolt("x", 2)
      .bolt("y", 2);
  builder.edge("in", "b", none).edge("more", "b", none).edge("b", "a", none).edge("in", "wide", none);
  builder.edge("in", "mixed", none)
      .edge("in", "mixed", all, "side")
      .edge("in", "x")
      .edge("x", "y", none)
      .edge("y", "x", none);
  const topology::Layout layout(builder.build());
  const auto chain_of = [&](std::uint32_t head) {
    Names names;
    for (const std::uint32_t executor : layout.chain_of(head))
      names.push_back(layout.task_name(layout.executors()[executor].first_task));
    return names;
  };
  EXPECT_THAT(chain_of(4), ElementsAre("in[8]", "b[6]", "a[1]"));
  EXPECT_THAT(chain_of(5), ElementsAre("in[9]", "b[7]", "a[4]"));
  EXPECT_EQ(layout.threads(), layout.executors().size() - 4);
}

TEST(Layout, PlacesEachTaskOnceAndLoadsWorkersEvenly) {
  for_each_seed(200, [](std::uint64_t seed) {
    Random random(seed);
    const topology::Layout layout(sim::random_plan(random, true));
    std::vector<std::uint32_t> loads(layout.plan().workers);
    std::uint32_t task = 1;
    for (std::uint32_t index = 0; index < layout.plan().components.size(); ++index) {
      const topology::ComponentPlan& component = layout.plan().components[index];
      ASSERT_EQ(component.first_task, task);
      for (const std::uint32_t executor : layout.executors_of(index)) {
        const topology::Placement& place = layout.executors()[executor];
        EXPECT_EQ(place.first_task, task);
        EXPECT_LE(place.tasks - (component.tasks / component.executors), 1);
        for (std::uint32_t i = 0; i < place.tasks; ++i) EXPECT_EQ(layout.executor_of(task++), executor);
        EXPECT_EQ(place.worker, layout.executors()[place.head].worker);
        loads.at(place.worker) += place.head == executor ? 1 : 0;
      }
    }
    EXPECT_LE(std::ranges::max(loads) - std::ranges::min(loads), 1);
  });
}

TEST(Layout, FindsTheCyclesThatAPlainSearchOfPathsDoes) {
  std::size_t cycles = 0;
  for_each_seed(500, [&](std::uint64_t seed) {
    Random random(seed);
    const topology::Layout layout(sim::random_plan(random, true));
    const auto paths = sim::paths_of(layout.plan());
    topology::Plan opened = layout.plan();
    opened.edges.clear();
    for (const topology::Connection& connection : layout.connections()) {
      EXPECT_EQ(connection.in_cycle, paths[connection.to][connection.from]);
      EXPECT_TRUE(connection.in_cycle || !connection.closes_cycle);
      connection.closes_cycle ? void(++cycles) : opened.edges.push_back({connection.from, 0, connection.to});
    }
    const auto open_paths = sim::paths_of(opened);
    for (std::uint32_t a = 0; a < paths.size(); ++a) {
      std::uint32_t members = 0;
      for (std::uint32_t b = 0; b < paths.size(); ++b) members += paths[a][b] && paths[b][a] ? 1 : 0;
      EXPECT_EQ(layout.cycle_size(a), members);
      EXPECT_FALSE(open_paths[a][a]);
    }
  });
  EXPECT_GT(cycles, 0);
}

TEST(Layout, ClosesACycleOnTheWayBackToTheSpoutAndPublishesOnlyALoneAllThatDoesNot) {
  constexpr auto all = GroupingType::all;
  const topology::Layout layout(PlanBuilder(1, 1)
                                    .bolt("a")
                                    .bolt("b")
                                    .bolt("c")
                                    .spout("z")
                                    .edge("z", "b", all)
                                    .edge("b", "a")
                                    .edge("a", "b", all)
                                    .edge("a", "c", all)
                                    .edge("a", "c", all, "side")
                                    .build());
  std::vector<std::string> found;
  for (const topology::Connection& connection : layout.connections()) {
    found.push_back(layout.plan().components[connection.from].id +
                    layout.plan().components[connection.to].id + (connection.closes_cycle ? " closes" : "") +
                    (connection.published ? " published" : ""));
  }
  EXPECT_THAT(found, testing::UnorderedElementsAre("ab closes", "ac", "ba", "zb published"));
  EXPECT_THAT((std::array{layout.input_of(0), layout.input_of(2), layout.input_of(4)}), ElementsAre(0, 1, 1));
}

}  // namespace
}  // namespace gale::test
