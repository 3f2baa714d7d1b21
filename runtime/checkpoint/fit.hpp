// Whether a topology can go on from a checkpoint. State is matched by component id, name and version.
#pragma once

#include "checkpoint/manifest.hpp"

namespace gale::checkpoint {

struct Misfit {
  std::string component;
  std::string cause;
};

/// All that the plan would drop or misread. `published` is as in control::Checkpoint.
std::vector<Misfit> misfits(const Manifest& saved, bool published, const topology::Plan& plan);

/// The end of a message that refuses what a component has saved.
std::string ways_out(std::string_view component);

}  // namespace gale::checkpoint
