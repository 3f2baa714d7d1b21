// The director's logic, with the crew's part played by hand.
#pragma once

#include "director/reconcile.hpp"
#include "unit/engine/fixtures.hpp"

namespace gale::test {

using control::CrashNote;
using control::Phase;

/// in[1] is on worker 0 and out[2] on worker 1. Node 2 is the acker.
class Reconcile : public testing::Test {
 protected:
  /// Every decision is also checked to be stable once it is in force.
  void decide() {
    const topology::Layout layout(plan);
    director::Decision decision = director::reconcile(layout, desire, seen, directive);
    directive = decision.directive;
    events = decision.events;
    decision = director::reconcile(layout, desire, seen, directive);
    EXPECT_EQ(decision.directive, directive);
    EXPECT_THAT(decision.events, IsEmpty());
  }

  void launch_missing() {
    for (control::NodeState& node : seen.nodes) {
      if (node.endpoints.inbox.empty()) node.endpoints.inbox = std::to_string(++launches_);
    }
    decide();
  }

  void start() {
    launch_missing();
    for (control::NodeState& node : seen.nodes) node.ready = directive.incarnation;
    decide();
  }

  void die(std::uint32_t node, CrashNote note = {}, bool from_outside = false, Duration lived = 1s) {
    const auto number = static_cast<std::uint32_t>(seen.deaths.size() + 1);
    seen.deaths.push_back({number, node, "was killed by a signal", from_outside, lived, note});
    seen.nodes[node] = {};
    decide();
  }

  void break_link() {
    seen.nodes[1].broken = directive.incarnation;
    seen.nodes[1].broken_link = "the link broke";
    decide();
  }

  /// How many times in a row worker 1 may die in this way, counting up to 300.
  int deaths_until_given_up(const std::function<void()>& death) {
    int deaths = 0;
    for (start(); directive.phase != Phase::exit && deaths < 300; start(), ++deaths) death();
    return deaths;
  }

  [[nodiscard]] std::pair<std::uint32_t, Phase> state() const {
    return {directive.incarnation, directive.phase};
  }

  topology::Plan plan = PlanBuilder(2, 1).spout("in").bolt("out").edge("in", "out").build();
  control::Desire desire;
  control::Observation seen{.nodes = std::vector<control::NodeState>(3)};
  control::Directive directive;
  std::vector<std::string> events;

 private:
  int launches_ = 0;
};

}  // namespace gale::test
