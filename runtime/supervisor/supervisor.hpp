// Offers a machine's slots, and runs in each what Nimbus has signed for it. One thread.
//
// Its data directory has:
//   logs/NAME               a topology's log
//   topologies/NAME/        its workers' working folder
//   runs/NAME/RUN/          its plugins' run folder
//   work/BOOT/              packages and assignments, which no reboot outlasts
#pragma once

#include "cluster/daemon.hpp"
#include "cluster/zookeeper_store.hpp"
#include "supervisor/log_shipper.hpp"
#include "supervisor/packages.hpp"
#include "supervisor/postings.hpp"
#include "supervisor/slots.hpp"
#include "supervisor/tenant.hpp"

namespace gale::supervisor {

class Supervisor {
 public:
  Supervisor(cluster::Config config, const Clock& clock);

  /// Returns the time of the next step, unless one of `descriptors` changes first. Throws a UsageError
  /// if this host cannot be part of the cluster.
  Time step();
  [[nodiscard]] std::vector<pollfd> descriptors() const;
  /// Kills the workers and withdraws the slots. No step may follow.
  void retire();

 private:
  /// A worker that is to run here.
  struct Lease {
    cluster::Deployment deployment;
    std::uint32_t worker = 0;
    std::unique_ptr<Tenant> tenant;  ///< Null until its package is there.
    std::string failure;             ///< Of the topology, for the director's record.

    [[nodiscard]] std::uint32_t port() const { return deployment.slots[worker].port; }
  };

  void consult();
  void join();
  void read_leases();
  void look_over_slots();
  Time serve(const std::string& key, Lease& lease);
  Time run(const std::string& key, Lease& lease);
  [[nodiscard]] crew::Site prepare_site(const std::string& key, const Lease& lease,
                                        const topology::Plan& plan) const;

  cluster::Config config_;
  const Clock& clock_;
  cluster::Residence residence_;
  Slots slots_;
  os::Path work_;
  cluster::Shelves shelves_;
  cluster::ZooKeeperStore store_;
  cluster::Outage outage_{"the supervisor"};
  Postings postings_;
  Packages packages_;
  LogShipper shipper_;
  std::map<std::string, Lease> leases_;  ///< By the name of the crew's folder.
  std::uint64_t leader_ = 0;
  bool has_joined_ = false;
  bool has_leftovers_ = true;
};

}  // namespace gale::supervisor
