// A topology on its way to a Plan. The steps below fill it in, in this order. Each reports its faults
// and goes on with the rest, keeping quiet about what only follows from an earlier fault. One thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "topology/config.hpp"
#include "topology/options.hpp"
#include "topology/plan.hpp"
#include "topology/section.hpp"

namespace gale::topology {

struct GroupingDraft {
  Line line = 1;
  std::optional<GroupingType> type;  ///< Empty if it was left out.
  Names fields;
  std::optional<std::string> stream;
  PluginChoice custom;
  bool sound = true;
};

struct Subscription {
  Line line = 1;
  std::uint32_t from = 0;
  std::string stream;
  GroupingDraft grouping;
};

struct ComponentDraft {
  Section section;  ///< Views the file's tree.
  Line line = 1;
  PluginChoice plugin;
  std::vector<Subscription> inputs;
  bool lost_inputs = false;  ///< A subscription was meant for it, but had a fault.
  Planned planned;
};

struct Draft {
  Plugins& plugins;
  Diagnostics& diagnostics;
  Plan plan;
  std::vector<ComponentDraft> components;  ///< In step with plan.components.
  bool lost_components = false;            ///< A spout or bolt had no usable id.
  std::vector<std::uint32_t> order;        ///< Upstream first, as far as cycles allow.
};

/// `spouts` and `bolts`: ids, plugins, options and task counts.
void read_components(const Section& topology, const Config& config, Draft& draft);

/// `streams`, and the `from` of each bolt.
void read_subscriptions(const Section& topology, Draft& draft);

/// Asks each plugin for its shape, which gives the plan its streams.
void plan_shapes(Draft& draft);

/// Checks subscriptions against shapes, which gives the plan its edges.
void connect_edges(Draft& draft);
/// Raises the guarantee if some bolt keeps state, and checks that the topology can keep it.
void settle_guarantee(const Config& config, Draft& draft);

/// The edge of a subscription, whose key is those of `fields` that the stream has. Nothing if the
/// source has no such stream.
std::optional<Edge> edge_for(const Plan& plan, const Subscription& input, std::uint32_t to,
                             const Names& fields);

bool same_streams(const std::vector<StreamPlan>& a, const std::vector<StreamPlan>& b);

}  // namespace gale::topology
