// A workload's way to its end through any number of runs, with mishaps on the way and the judge looking
// on. One seed always gives one ordeal, and one may go on at a time.
#pragma once

#include <gtest/gtest.h>

#include "simulation/simulator/cluster.hpp"
#include "simulation/workload/world.hpp"

namespace gale::sim {

/// It waits until the one before it has happened, and then for `count` of its cue.
struct Mishap {
  enum class Cue : std::uint8_t { event, epoch_frame, disk_change, call_to_publish };
  enum class Type : std::uint8_t { kill, kill_all, stop, harm_frame, fill_disk, replay };

  Type type = Type::kill;
  Cue cue = Cue::event;
  std::uint32_t count = 0;
};

class Ordeal {
 public:
  Ordeal(std::uint64_t seed, topology::Guarantee guarantee);
  Ordeal(const Ordeal&) = delete;
  Ordeal& operator=(const Ordeal&) = delete;
  ~Ordeal();

  void add_random_mishaps(std::uint32_t most);

  /// One run, from the last directive until it exits or is killed. Returns whether it ended by itself.
  bool run(bool replays_only = false);
  /// Runs, rescales and resumes until the input is over. Under exactly-once it then cures and replays
  /// the dead letters, and audits the state. Fails with the first objection.
  testing::AssertionResult is_survived();

  [[nodiscard]] const control::Checkpoint& checkpoint() const { return last_.checkpoint; }

  World world;
  Disk disk;
  std::deque<Mishap> mishaps;

 private:
  void cue(Mishap::Cue cue, std::optional<std::uint32_t> node = std::nullopt);
  void befall(Mishap::Type type, std::optional<std::uint32_t> node);
  void harm_frame();
  void start(bool replays_only);
  void watch();
  void run_until_finished(bool replays_only);
  [[nodiscard]] Random& random() { return world.scheduler.random(); }

  std::deque<topology::Layout> layouts_;
  std::deque<Cluster> clusters_;
  control::Directive last_;
  std::string request_;
};

}  // namespace gale::sim
