#include "supervisor/tenant.hpp"

#include "cluster/log_file.hpp"

namespace gale::supervisor {
namespace {

crew::Site with_nodes(crew::Site site, std::vector<std::uint32_t> nodes) {
  site.nodes = std::move(nodes);
  return site;
}

void unless_away(const std::function<void()>& call) {
  try {
    call();
  } catch (const Unreachable&) {  // The supervisor logs it, and steps again when the store is back.
  }
}

}  // namespace

Tenant::Tenant(coordination::Store& store, const cluster::Deployment& deployment, std::uint32_t worker,
               topology::Plan plan, crew::Site site, const Clock& clock)
    : log_(site.log),
      layout_(std::move(plan)),
      liaison_(store, deployment, worker, layout_),
      crew_(layout_, with_nodes(std::move(site), nodes_of(layout_, worker)), clock) {}

Time Tenant::step(const cluster::Deployment& deployment) {
  unless_away([&] {
    if (const control::Directive* const directive = liaison_.directive(deployment)) crew_.follow(*directive);
  });
  const Time next = crew_.step();
  if (crew_.directive().serial == 0) return next;
  unless_away([&] {
    for (const std::string& event : liaison_.tell(deployment, crew_.observation()))
      cluster::append_to_log(log_, GALE_WARNING, event);
  });
  return next;
}

}  // namespace gale::supervisor
