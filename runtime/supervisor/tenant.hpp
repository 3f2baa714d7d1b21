// One worker of a topology, with its acker, in one slot. Destroying it kills them. One thread.
#pragma once

#include "crew/crew.hpp"
#include "supervisor/liaison.hpp"

namespace gale::supervisor {

class Tenant {
 public:
  /// The site's nodes are filled in here.
  Tenant(coordination::Store& store, const cluster::Deployment& deployment, std::uint32_t worker,
         topology::Plan plan, crew::Site site, const Clock& clock);

  /// The deployment is of the same generation as at first. While the store is away, the processes are only
  /// watched. Returns the time of the next step, unless one of `descriptors` or the store changes first.
  Time step(const cluster::Deployment& deployment);
  [[nodiscard]] std::vector<pollfd> descriptors() const { return crew_.descriptors(); }

 private:
  os::Path log_;
  topology::Layout layout_;
  Liaison liaison_;
  crew::Crew crew_;
};

}  // namespace gale::supervisor
