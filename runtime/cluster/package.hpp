// A package: a tar file with plan.json, the plugins that the plan uses, and resources/. The same
// content gives the same bytes. Faults are UsageErrors.
#pragma once

#include "os/files.hpp"
#include "topology/plan.hpp"

namespace gale::cluster {

inline constexpr std::size_t max_package_bytes = std::size_t{1} << 30U;

/// Symbolic links are followed.
std::string pack(topology::Plan plan);

/// Checks all of it. The plan's plugin files are relative.
topology::Plan plan_in(std::string_view package);

/// Writes only regular files and folders, all of them below `folder`, which must not exist.
void unpack(std::string_view package, const os::Path& folder);
/// The plan of what was unpacked there, with its paths leading there.
topology::Plan plan_at(const os::Path& folder);

}  // namespace gale::cluster
