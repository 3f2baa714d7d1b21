#include <random>

#include "fixture.hpp"
#include "topology/context.hpp"

namespace gale::topology {
namespace {

const std::string rich_topology = R"(name: rich
x-shared: &shared {parallelism: 2, config: {topology.tick.tuple.freq.secs: 0.5}}
config:
  topology.workers: ${workers:-2}
  mine: {list: [1, 2.5, "three"], key: ${secret:key}}
spouts:
  - {id: s, plugin: source, options: {fields: [a, b]}}
bolts:
  - {<<: *shared, id: p, plugin: pass, from: [s, q], options: {add: [c]}}
  - {id: q, plugin: pass, from: p, grouping: partial_key}
  - id: n
    plugin: count
    numTasks: 3
    options:
      key: [a]
  - id: t
    plugin: typed
    <<: *shared
    options:
      wait: 1m
      text: |
        ${x} $${y}
streams:
  - {from: q, to: n, grouping: {type: fields, args: [a]}}
  - {from: s, to: t, grouping: {type: custom, plugin: modulo, streamId: side, options: {field: 'x'}}}
)";

std::string mutated(std::string text, std::mt19937& random) {
  static const Names pieces{"{",       "}",    "[",     "]",     ",", ":",  ": ", "- ",    "\n", "\n  ",
                            "\t",      "\"",   "'",     "\\",    "#", "${", "$$", "&a ",   "*a", "? ",
                            "*shared", "<<: ", "---\n", "...\n", "|", ">",  "!",  "%",     "~",  "0",
                            "-1",      "\xFF", "s",     "p",     "q", "n",  ".",  "direct"};
  const auto below = [&](std::size_t end) { return random() % end; };
  for (std::size_t edits = 1 + below(3); edits > 0 && !text.empty(); --edits) {
    const std::size_t at = below(text.size());
    switch (below(4)) {
      case 0: text.erase(at, 1 + below(20)); break;
      case 1: text.insert(at, pieces[below(pieces.size())]); break;
      case 2: text.replace(at, 1, pieces[below(pieces.size())]); break;
      default: text.insert(at, text.substr(below(text.size()), below(60))); break;
    }
  }
  return text;
}

void expect_runnable(const Plan& plan) {
  EXPECT_EQ(plan.ackers == 0, plan.guarantee == Guarantee::at_most_once);
  for (std::uint32_t i = 0; i < plan.components.size(); ++i) {
    const ComponentPlan& component = plan.components[i];
    EXPECT_FALSE(component.plugin.file.empty());
    EXPECT_TRUE(component.executors >= 1 && component.executors <= component.tasks);
    EXPECT_EQ(component_context(plan, i)["inputs"].size == 0, component.spout);
  }
  for (const Edge& edge : plan.edges) {
    const bool by_key = edge.grouping == GroupingType::fields || edge.grouping == GroupingType::partial_key;
    EXPECT_EQ(edge.key.empty(), !by_key);
    EXPECT_EQ(edge.custom.file.empty(), edge.grouping != GroupingType::custom);
  }
}

TEST(DamagedFiles, GiveARunnablePlanOrErrorsThatNameALine) {
  const Parameters parameters{{"x", "value"}};
  expect_runnable(plan_of(rich_topology, parameters));
  // --gtest_shuffle tries other seeds.
  std::mt19937 random(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1);
  int accepted = 0;
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    const std::string text = mutated(rich_topology, random);
    SCOPED_TRACE(text);
    const Names errors = errors_of(text, parameters);
    for (const std::string& error : errors) {
      EXPECT_TRUE(error.starts_with("t.yaml:") || error.starts_with("command line: ")) << error;
    }
    if (!errors.empty()) continue;
    expect_runnable(plan_of(text, parameters));
    ++accepted;
  }
  EXPECT_GT(accepted, 50);
}

}  // namespace
}  // namespace gale::topology
