// What an administrator can have Nimbus do to topologies. Each call returns once the order is stored; the
// scheduler carries it out. A topology is given by its name or its id. Any thread.
#pragma once

#include "nimbus/nimbus.hpp"

namespace gale::nimbus {

/// Throws a Refusal that names those there are, if there is no such topology.
const cluster::Deployment& deployment_of(Scheduler& scheduler, const std::string& topology);
/// The same, but a topology that has been killed is known too, by its name.
std::string name_of_any_run(Scheduler& scheduler, const std::string& topology);

class Orders {
 public:
  struct Rebalancing {
    std::optional<Duration> wait;
    std::optional<std::uint32_t> workers;
    std::map<std::string, std::uint32_t> executors;
  };
  struct Upgrading {
    director::Intent intent;
    std::optional<Duration> trial;
  };
  struct Accepted {
    std::string id;
    std::string package;
    std::string outlook;  ///< "resuming from checkpoint 12"
  };

  explicit Orders(Nimbus& nimbus) : nimbus_(nimbus) {}

  Accepted submit(std::string_view package, const director::Intent& intent, bool is_active);
  Accepted upgrade(const std::string& topology, std::string_view package, const Upgrading& upgrading);
  Accepted roll_back(const std::string& topology, const Upgrading& upgrading);
  Accepted set_active(const std::string& topology, bool is_active);
  Accepted rebalance(const std::string& topology, const Rebalancing& rebalancing);
  Accepted kill(const std::string& topology, std::optional<Duration> wait);

 private:
  using Admit = std::function<void(Scheduler&, const topology::Plan&)>;
  using Take = std::function<Accepted(Scheduler&, const topology::Plan&, const cluster::Version&)>;

  Accepted receive(std::string_view package, const Admit& admit, const Take& take);
  void check_upgrade(Scheduler& scheduler, const std::string& topology, const topology::Plan& plan,
                     director::Intent intent);
  Accepted order_upgrade(Scheduler& scheduler, const topology::Plan& plan, const cluster::Version& next,
                         const Upgrading& upgrading);

  Nimbus& nimbus_;
  std::mutex receiving_;
};

}  // namespace gale::nimbus
