// The leader's work on the records: it moves each deployment along its course, and tells supervisors
// which to read. All that lasts is in the store, so another Nimbus can take over at any point. One thread.
#pragma once

#include "cluster/watched.hpp"
#include "nimbus/course.hpp"
#include "nimbus/depot.hpp"
#include "nimbus/logbook.hpp"
#include "nimbus/slot_pool.hpp"
#include "nimbus/stopwatches.hpp"

namespace gale::nimbus {

class Scheduler {
 public:
  /// How long after its record has gone a supervisor's work is moved. It may only be renewing its session.
  static constexpr Duration grace = 2s;

  Scheduler(coordination::Store& store, Depot& depot, const Logbook& logbook, const std::string& master_key);

  /// Returns the time of the next step, unless the store changes first.
  Time step(Time now);

  // What these return is valid until the store is next used.
  std::vector<const cluster::Member*> supervisors() { return supervisors_.all(cluster::supervisors_path); }
  std::vector<const cluster::Deployment*> deployments() {
    return deployments_.all(cluster::deployments_path);
  }
  const cluster::Deployment* find(const std::string& name);
  /// Null until the deployment's generation has begun.
  const control::Directive* news_of(const cluster::Deployment& deployment);
  /// Sorted. Killed ones are among them.
  [[nodiscard]] Names names_that_have_run() const { return store_.list("topologies"); }
  /// Whatever has last run under the name.
  [[nodiscard]] LastDirective last_directive(const std::string& name) const;

  /// Writes a new deployment, or a changed copy of one that was just read.
  void save(cluster::Deployment deployment);
  /// Gives a deployment that has not begun its slots, and writes it.
  void launch(cluster::Deployment deployment);
  /// Ends the generation for good, and returns where it left off.
  control::Directive fence(const cluster::Deployment& deployment);
  /// Until the next call, this package is not removed, though no deployment has it.
  void expect(std::string package);

 private:
  void read_pool();
  Sight look_at(const cluster::Deployment& deployment, bool may_grow);
  bool is_lost(const cluster::Slot& slot);
  void make(Move move, cluster::Deployment deployment, const Sight& sight);
  void conclude_change(cluster::Deployment deployment);
  void begin_trial(cluster::Deployment& deployment, const cluster::Change& change,
                   const control::Directive& last);
  void revert(cluster::Deployment deployment, const Sight& sight);
  void replace_slots(cluster::Deployment deployment);
  void turn_over(cluster::Deployment deployment, control::Start start);
  void release_packages(const cluster::Deployment& before, const cluster::Deployment& after);
  void assign();

  coordination::Store& store_;
  Depot& depot_;
  const Logbook& logbook_;
  std::string signing_key_;
  cluster::Watched<cluster::Member> supervisors_{store_};
  cluster::Watched<cluster::Deployment> deployments_;
  cluster::Watched<control::Directive> news_{store_};
  cluster::Watched<cluster::Assigned> assigned_{store_};
  SlotPool pool_;
  Stopwatches stopwatches_;
  std::string expected_;
  std::map<std::string, std::string> troubles_;  ///< By topology, the last that was logged.
};

}  // namespace gale::nimbus
