#include "cluster/records.hpp"

#include "cluster/keys.hpp"
#include "control/record_json.hpp"

namespace gale::director {
GALE_RECORD(Intent, fresh, dropped, goes_on)
}  // namespace gale::director

namespace gale::control {
GALE_RECORD(Start, generation, run, checkpoint, replay, replays_only, resumable, on_trial)
}  // namespace gale::control

namespace gale::cluster {

GALE_RECORD(Member, id, host, ports, started)
GALE_RECORD(Slot, supervisor, host, port, since)
GALE_RECORD(Version, package, workers, rebalanced, executors, tasks, timeout)
GALE_RECORD(Change, kind, since, wait, patience, next, intent, trial)
GALE_RECORD(Trial, limit, from, before)
GALE_RECORD(Deployment, serial, name, id, submitted, active, error, notice, version, previous, start, slots,
            change, trial, replay)
GALE_RECORD(Signed, record, signature)
GALE_RECORD(Assigned, topologies)
GALE_RECORD(StorageMark, id)

topology::Plan shaped(topology::Plan plan, const Version& version, std::uint32_t workers) {
  for (topology::ComponentPlan& component : plan.components) {
    if (const auto found = version.rebalanced.find(component.id); found != version.rebalanced.end())
      component.executors = std::min(found->second, component.tasks);
  }
  plan.ackers = plan.ackers == plan.workers ? workers : std::min(plan.ackers, workers);
  plan.workers = workers;
  return plan;
}

std::string sign(const Deployment& deployment, const std::string& signing_key) {
  const std::string record = control::encode(deployment);
  return control::encode(
      Signed{record, signature_of(deployments_path + '/' + deployment.name + record, signing_key)});
}

Deployment verified(const std::string& path, const std::string& text, const std::string& public_key) {
  const auto [record, signature] = control::decode<Signed>(text);
  if (!is_signature_of(path + record, signature, public_key)) throw Error("Nimbus has not signed it");
  return control::decode<Deployment>(record);
}

}  // namespace gale::cluster

namespace gale::control {

template std::string encode(const cluster::Member&);
template std::string encode(const cluster::Assigned&);
template std::string encode(const cluster::StorageMark&);
template cluster::Member decode(std::string_view);
template cluster::Assigned decode(std::string_view);
template cluster::StorageMark decode(std::string_view);

}  // namespace gale::control
