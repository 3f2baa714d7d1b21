// The context map that a plugin gets in `plan` and `create`, as docs/plugin-abi.md describes it.
// Secret references are left in it.
#pragma once

#include <cstdint>
#include <gale/data.hpp>

#include "topology/plan.hpp"

namespace gale::topology {

/// For a spout or bolt. The plan may be unfinished, as long as each of its edges is valid.
Data component_context(const Plan& plan, std::uint32_t component);

/// For the custom grouping of an edge.
Data grouping_context(const Plan& plan, const Edge& edge);

/// What only `create` knows, and is the same for all tasks. Their contexts share it.
using RunFacts = Data::Pairs;
RunFacts run_facts(const Plan& plan, const std::string& run, const std::string& run_folder,
                   const std::string& scratch, bool on_cluster = false);

Data task_context(Value context, std::uint32_t task, const RunFacts& run);

}  // namespace gale::topology
