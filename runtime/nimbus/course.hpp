// What Nimbus does next about one topology, as a pure function of what is wanted and what is seen.
#pragma once

#include "cluster/records.hpp"

namespace gale::nimbus {

struct Sight {
  const control::Directive* news = nullptr;  ///< Of the deployment's generation, if it has begun.
  bool has_lost_slots = false;
  std::size_t free_slots = 0;
  bool may_grow = false;  ///< No other topology is stopping in order to take them.
  // How long each of these has been so:
  Duration changing{0};
  Duration on_trial{0};  ///< With slots.
  Duration running_on_trial{0};
  Duration failed{0};
  Duration short_of_slots{0};  ///< With just this many free.
};

enum class Move : std::uint8_t {
  none,
  pass_trial,
  revert,
  conclude_change,
  suspend,        ///< It has failed.
  replace_slots,  ///< Within the generation.
  place_anew,     ///< On fewer slots, or on its first.
  begin_growth,
};

Move next_move(const cluster::Deployment& deployment, const Sight& sight);

/// As Storm's: ACTIVE, INACTIVE, REBALANCING or KILLED; or else UPGRADING.
const char* status_of(const cluster::Deployment& deployment);

}  // namespace gale::nimbus
