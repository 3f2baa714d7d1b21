// One Nimbus of a cluster: it stands for election, and has a scheduler while it leads. Any thread.
#pragma once

#include <mutex>

#include "cluster/daemon.hpp"
#include "cluster/zookeeper_store.hpp"
#include "nimbus/scheduler.hpp"

namespace gale::nimbus {

class Nimbus {
 public:
  /// The scheduler, which no other thread uses while this lives.
  class Leading {
   public:
    Leading(const Leading&) = delete;
    Leading& operator=(const Leading&) = delete;
    ~Leading() = default;
    Scheduler* operator->() const { return &scheduler_; }
    Scheduler& operator*() const { return scheduler_; }

   private:
    friend class Nimbus;
    Leading(std::unique_lock<std::mutex> lock, Scheduler& scheduler)
        : lock_(std::move(lock)), scheduler_(scheduler) {}

    std::unique_lock<std::mutex> lock_;
    Scheduler& scheduler_;
  };

  Nimbus(const cluster::Config& config, const Clock& clock);

  /// Makes sure that this Nimbus has the cluster's storage, or with `is_new` makes its storage the
  /// cluster's. Throws Unreachable until it can tell. Nothing else may be called before it has returned.
  void join(bool is_new);
  /// Returns the time of the next step, unless `descriptor` is readable first. One thread.
  Time step();
  [[nodiscard]] int descriptor() const { return store_.descriptor(); }

  /// Throws Unreachable unless this one leads.
  Leading lead();
  /// Those that are up, the leader first. Empty if none leads.
  std::vector<cluster::Member> nimbuses();

  [[nodiscard]] Depot& depot() { return depot_; }
  [[nodiscard]] const Logbook& logbook() const { return logbook_; }
  [[nodiscard]] const Clock& clock() const { return clock_; }

 private:
  void stand_for_election();

  cluster::Config config_;
  const Clock& clock_;
  cluster::Residence residence_;
  const cluster::Member& self_;
  Depot depot_;
  Logbook logbook_;
  std::mutex mutex_;  ///< For all that follows.
  cluster::ZooKeeperStore store_;
  cluster::Outage outage_{"Nimbus"};
  cluster::Watched<cluster::Member> members_{store_};
  std::optional<Scheduler> scheduler_;
  std::uint64_t leadership_ = 0;  ///< The version of the leader's record, as last logged.
};

}  // namespace gale::nimbus
