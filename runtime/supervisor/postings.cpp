#include "supervisor/postings.hpp"

#include <set>

namespace gale::supervisor {

std::map<std::string, Posting> Postings::read(std::vector<std::uint32_t> slots) {
  self_.ports = std::move(slots);
  store_.set(path(), control::encode(self_), coordination::Lifetime::ephemeral);
  deployments_.tidy();
  const cluster::Assigned* const assigned = assigned_.get(cluster::assignments_path + '/' + self_.id);
  if (assigned == nullptr) return {};
  std::map<std::string, Posting> postings;
  const std::string folder = cluster::deployments_path + '/';
  for (const std::string& name : std::set(assigned->topologies.begin(), assigned->topologies.end())) {
    const cluster::Deployment* const deployment = deployments_.get(folder + name);
    for (std::uint32_t worker = 0; deployment != nullptr && worker < deployment->slots.size(); ++worker) {
      const cluster::Slot& slot = deployment->slots[worker];
      if (slot.supervisor == self_.id && std::ranges::count(self_.ports, slot.port) > 0)
        postings[deployment->id + '.' + observation_name(*deployment, worker)] = {deployment, worker};
    }
  }
  return postings;
}

}  // namespace gale::supervisor
