// All that lies outside a workload's topology, and so outlasts its processes: what its spouts read, what
// its sinks write to, and the notes that the judge goes by.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "simulation/simulator/scheduler.hpp"
#include "simulation/workload/workload.hpp"

namespace gale::sim {

/// A component, and an item's id or a record's number.
using Place = std::pair<std::uint32_t, std::int64_t>;

struct Total {
  std::int64_t count = 0;
  std::int64_t sum = 0;  ///< Of the ids.

  auto fields() { return std::tie(count, sum); }
  void add(const Total& more) { *this = {count + more.count, sum + more.sum}; }
  bool operator==(const Total&) const = default;
};

/// One component's managed state, over all its tasks.
struct Holdings {
  std::multimap<std::int64_t, Total> by_key;
  Total of_tasks;

  bool operator==(const Holdings&) const = default;
};

/// What one task has emitted in its present process, failed attempts included.
struct Emits {
  std::size_t count = 0;
  std::unordered_map<std::int64_t, std::vector<std::size_t>> turns;  ///< By id, ascending.
};

struct World {
  World(Workload given, std::uint64_t seed) : workload(std::move(given)), scheduler(seed) {
    for (std::uint32_t spout = 0; spout < workload.roles.size(); ++spout) {
      const Role& role = workload.roles[spout];
      for (std::int64_t record = 1; role.kind <= Kind::queue && record <= role.records; ++record) {
        never_read.emplace(spout, record);
        if (role.kind == Kind::queue) queued[spout].push_back(record);
      }
    }
  }

  /// Only the first counts.
  void object(const std::string& what) {
    if (objection.empty()) objection = what;
  }

  Workload workload;
  Scheduler scheduler;
  std::string objection;

  std::set<Place> never_read;
  std::map<std::uint32_t, std::deque<std::int64_t>> queued;  ///< The records that wait at each broker.
  std::map<Place, std::uint32_t> bad_luck;                   ///< How often each item has had it.
  std::set<Place> acked;                                     ///< The inputs that bolts have got through.
  bool cured = false;
  std::map<std::uint32_t, Emits> emits;  ///< By task.

  /// By sink, rank and epoch.
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint64_t>, std::string> published;
  bool sinks_away = false;
  bool sinks_repeat = false;  ///< A fault: they add an output that they have already.
  std::uint64_t calls_to_publish = 0;

  std::uint64_t committed_epoch = 0;
  std::set<Place> committed_output;

  /// While it is set, each task adds the state that it has restored.
  std::optional<std::map<std::uint32_t, Holdings>> audit;
};

/// A sink's output is the ids, as they lie in memory.
inline std::vector<std::int64_t> ids_in(std::string_view output) {
  std::vector<std::int64_t> ids(output.size() / sizeof(std::int64_t));
  output.copy(reinterpret_cast<char*>(ids.data()), ids.size() * sizeof(std::int64_t));
  return ids;
}

}  // namespace gale::sim
