#include "nimbus/views.hpp"

#include "nimbus/orders.hpp"

namespace gale::nimbus {
namespace {

using cluster::Deployment;

Millis seconds_since(const Nimbus& nimbus, Millis time) {
  return std::max<Millis>(nimbus.clock().wall_time() - time, 0) / 1000;
}

/// What its workers are doing, whatever its status.
const char* phase_of(const Deployment& deployment, const control::Directive* news) {
  if (!deployment.error.empty()) return "failed";
  if (deployment.slots.empty()) return "waiting";
  if (deployment.is_changing() || (news != nullptr && news->phase == control::Phase::exit)) return "stopping";
  if (news == nullptr || news->phase != control::Phase::run) return "starting";
  return news->lingers ? "finished" : "running";
}

View brief(const Nimbus& nimbus, Scheduler& scheduler, const Deployment& deployment) {
  return {{"id", deployment.id},
          {"name", deployment.name},
          {"status", status_of(deployment)},
          {"phase", phase_of(deployment, scheduler.news_of(deployment))},
          {"uptimeSeconds", seconds_since(nimbus, deployment.submitted)},
          {"workersTotal", deployment.slots.size()},
          {"workersWanted", deployment.version.workers},
          {"executorsTotal", deployment.version.executors},
          {"tasksTotal", deployment.version.tasks},
          {"package", deployment.version.package},
          {"error", deployment.error},
          {"reverted", deployment.notice}};
}

View workers_of(const Deployment& deployment) {
  View workers = View::array();
  for (const cluster::Slot& slot : deployment.slots)
    workers.push_back({{"supervisorId", slot.supervisor}, {"host", slot.host}, {"port", slot.port}});
  return workers;
}

}  // namespace

View cluster_summary(Nimbus& nimbus) {
  const auto scheduler = nimbus.lead();
  SlotPool pool;
  const auto supervisors = scheduler->supervisors();
  for (const cluster::Member* supervisor : supervisors) pool.offer(*supervisor);
  const std::size_t slots = pool.free();
  std::size_t executors = 0;
  std::size_t tasks = 0;
  const auto deployments = scheduler->deployments();
  for (const Deployment* deployment : deployments) {
    pool.occupy(deployment->slots);
    executors += deployment->version.executors;
    tasks += deployment->version.tasks;
  }
  return {{"supervisors", supervisors.size()},
          {"topologies", deployments.size()},
          {"slotsTotal", slots},
          {"slotsUsed", slots - pool.free()},
          {"slotsFree", pool.free()},
          {"executorsTotal", executors},
          {"tasksTotal", tasks}};
}

View nimbus_summary(Nimbus& nimbus) {
  View all = View::array();
  for (const cluster::Member& member : nimbus.nimbuses()) {
    all.push_back({{"host", member.host},
                   {"port", member.ports.at(0)},
                   {"status", all.empty() ? "Leader" : "Not a Leader"},
                   {"nimbusUpTimeSeconds", seconds_since(nimbus, member.started)}});
  }
  return {{"nimbuses", all}};
}

View supervisor_summary(Nimbus& nimbus) {
  const auto scheduler = nimbus.lead();
  std::map<std::string, std::size_t> used;
  for (const Deployment* deployment : scheduler->deployments()) {
    for (const cluster::Slot& slot : deployment->slots) ++used[slot.supervisor];
  }
  View all = View::array();
  for (const cluster::Member* member : scheduler->supervisors()) {
    all.push_back({{"id", member->id},
                   {"host", member->host},
                   {"uptimeSeconds", seconds_since(nimbus, member->started)},
                   {"slotsTotal", member->ports.size()},
                   {"slotsUsed", used[member->id]}});
  }
  return {{"supervisors", all}};
}

View topology_summary(Nimbus& nimbus) {
  const auto scheduler = nimbus.lead();
  View all = View::array();
  for (const Deployment* deployment : scheduler->deployments())
    all.push_back(brief(nimbus, *scheduler, *deployment));
  return {{"topologies", all}};
}

View topology_view(Nimbus& nimbus, const std::string& topology) {
  const auto scheduler = nimbus.lead();
  const Deployment deployment = deployment_of(*scheduler, topology);
  const LastDirective last = scheduler->last_directive(deployment.name);
  const bool has_begun = last && last->generation == deployment.start.generation;
  View view = brief(nimbus, *scheduler, deployment);
  view.update({{"msgTimeout", deployment.version.timeout / 1s},
               {"checkpoint", (has_begun ? last->checkpoint : deployment.start.checkpoint).epoch},
               {"previousPackage", deployment.previous.package},
               {"workers", workers_of(deployment)},
               {"spouts", View::array()},
               {"bolts", View::array()}});
  for (const topology::ComponentPlan& component :
       shaped(nimbus.depot().plan_of(deployment.version.package), deployment.version, 1).components) {
    view[component.spout ? "spouts" : "bolts"].push_back(
        {{component.spout ? "spoutId" : "boltId", component.id},
         {"plugin", component.plugin.name},
         {"executors", component.executors},
         {"tasks", component.tasks}});
  }
  return view;
}

View topology_workers(Nimbus& nimbus, const std::string& topology) {
  const auto scheduler = nimbus.lead();
  return {{"hostPortList", workers_of(deployment_of(*scheduler, topology))}};
}

}  // namespace gale::nimbus
