// A checked topology: all that workers need to run it, with no YAML left in it.
#pragma once

#include <cstdint>
#include <gale/data.hpp>
#include <gale/description.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"

namespace gale::topology {

inline constexpr std::uint32_t max_tasks = 10'000;
inline constexpr std::uint32_t max_edges = 10'000;
inline constexpr std::uint32_t max_workers = 256;

enum class Guarantee : std::uint8_t { at_most_once, at_least_once, exactly_once };

enum class GroupingType : std::uint8_t {
  shuffle,
  none,
  local_or_shuffle,
  fields,
  partial_key,
  all,
  global,
  direct,
  custom
};

enum class StateKind : std::uint8_t { keyed, slotted, task, position };

/// As topology files spell them: "at-least-once", "local_or_shuffle".
std::string_view name_of(Guarantee guarantee);
std::string_view name_of(GroupingType grouping);
std::string_view name_of(StateKind kind);

struct PluginUse {
  std::string name;
  std::string file;              ///< The library's absolute path.
  Data options = Data::map({});  ///< Typed, with defaults filled in. May hold secret references.
  Names secret_options;          ///< Those that the plugin declares secret.
};

struct StreamPlan {
  std::string name;
  Names fields;
};

/// See gale::Shape::state.
struct StatePlan {
  std::string name;
  StateKind kind = StateKind::keyed;
  std::string type;
  std::uint32_t version = 1;
  bool migrates = false;
  bool merges = false;

  [[nodiscard]] bool is_by_key() const { return kind == StateKind::keyed || kind == StateKind::slotted; }
  bool operator==(const StatePlan&) const = default;
};

/// See gale::Shape::event_time.
struct TimePlan {
  bool is_kept = false;
  Names fields;  ///< One for all inputs, or one for each; none for arrival time.
  Duration lateness{0};
  Duration idle{0};

  [[nodiscard]] const std::string& field_of(std::size_t input) const {
    return fields[std::min(input, fields.size() - 1)];
  }
};

struct ComponentPlan {
  std::string id;
  bool spout = false;
  PluginUse plugin;
  Data config = Data::map({});  ///< The topology's, with the component's own on top.
  std::uint32_t executors = 1;  ///< Never more than `tasks`.
  std::uint32_t tasks = 1;
  std::uint32_t first_task = 1;
  std::vector<StreamPlan> streams;
  Duration tick{0};                    ///< 0 for no ticks.
  std::uint32_t max_pending = 32'768;  ///< Per spout task.
  // See gale::Shape.
  Names key;
  std::vector<StatePlan> states;  ///< A spout's is its position.
  TimePlan time;
  Names passes;
  bool needs_one_task = false;
  bool accumulates = false;
  bool commits = false;
  std::string cannot_commit;  ///< Why not; empty if nothing that it does outside can repeat.
  std::string cannot_rewind;  ///< Why not; empty if it can.

  [[nodiscard]] bool keeps_state() const { return !spout && !states.empty(); }
};

/// One subscription. A bolt's inputs are the edges that end at it, in the plan's order.
struct Edge {
  std::uint32_t from = 0;    ///< An index into Plan::components.
  std::uint32_t stream = 0;  ///< An index into that component's streams.
  std::uint32_t to = 0;
  GroupingType grouping = GroupingType::shuffle;
  std::vector<std::uint32_t> key;  ///< Positions in the stream; not empty for fields and partial_key.
  PluginUse custom;
};

struct Plan {
  std::string name;
  std::string directory;  ///< The topology file's folder, absolute.
  Guarantee guarantee = Guarantee::at_least_once;
  std::uint32_t workers = 1;  ///< Never more than there are threads.
  std::uint32_t ackers = 1;   ///< At most `workers`; 0 exactly when the guarantee is at-most-once.
  Duration timeout = 30s;
  Duration checkpoint_interval = 1s;
  std::uint32_t max_attempts = 10;
  std::uint32_t max_dead_letters = 1000;  ///< In a row, at one task.
  std::uint32_t state_limit_mb = 0;       ///< 0 for half the memory that there is.
  std::string checkpoint_folder;          ///< Absolute; empty for the data directory.
  /// Sorted by id. Task ids run through them from 1.
  std::vector<ComponentPlan> components;
  std::vector<Edge> edges;
};

inline const StreamPlan& stream_of(const Plan& plan, const Edge& edge) {
  return plan.components[edge.from].streams[edge.stream];
}
/// The names of the fields that the edge is grouped by.
Names key_of(const Plan& plan, const Edge& edge);

/// The places in a bolt's key of the fields that choose its task. None if one task has every key.
std::vector<std::uint32_t> partition_of(const Plan& plan, std::uint32_t component);

bool has_event_time(const Plan& plan);

/// Whether it takes checkpoints.
bool is_resumable(const Plan& plan);

}  // namespace gale::topology
