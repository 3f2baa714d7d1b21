// The tasks of one bolt, with the SDK's stores on one side and real checkpoint files on the other.
// Their input has the fields a and b.
#pragma once

#include <deque>
#include <gale/plugin.hpp>

#include "checkpoint/task_state.hpp"
#include "simulation/simulator/disk.hpp"
#include "unit/engine/fixtures.hpp"

namespace gale::test {

class BenchTask : gale_host {
 public:
  BenchTask(checkpoint::TaskState state, Data facts, const Shape& shape, const Millis& clock);
  BenchTask(const BenchTask&) = delete;
  BenchTask& operator=(const BenchTask&) = delete;

  [[nodiscard]] Context context() { return {this, facts_, &*stores_}; }
  [[nodiscard]] detail::Stores& stores() { return *stores_; }
  [[nodiscard]] Tuple tuple(Values values);
  void at_row(std::uint32_t number) { row = number; }
  void save(checkpoint::Stamp stamp, checkpoint::Bundle& bundle);

  /// As the SDK makes a call into a plugin.
  void call(const std::function<void(const Context&)>& body);

  Time alarm = never;  ///< The last that it asked for. `now` is the wall clock.

 private:
  static BenchTask& of(gale_host* host) { return *static_cast<BenchTask*>(host); }

  checkpoint::TaskState state_;
  Data facts_;
  const Millis& clock_;
  std::optional<detail::Stores> stores_;
};

class Bench {
 public:
  /// Replaces the tasks with ones that start from the last checkpoint. `grouped_by` are places in the input.
  void start(const Shape& shape, std::uint32_t task_count = 1,
             const std::vector<std::uint32_t>& grouped_by = {0});
  /// Commits one, and sweeps. Returns the bytes of state that it wrote.
  std::size_t checkpoint();

  /// The task that a `fields` grouping gives the tuple to.
  BenchTask& task_for(Values tuple);
  [[nodiscard]] std::size_t bytes_on_disk() const;

  Millis clock = 1'700'000'000'000;
  sim::Disk disk;
  std::deque<BenchTask> tasks;

 private:
  checkpoint::Archive archive_{disk};
  control::Checkpoint last_;
  topology::Plan plan_;
};

}  // namespace gale::test
