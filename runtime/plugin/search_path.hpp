// Where plugins are looked for.
#pragma once

#include <string>
#include <vector>

#include "os/files.hpp"

namespace gale::plugin {

/// Folders, or files, in tiers. A plugin in an earlier tier hides one of its name in a later tier.
using Tiers = std::vector<std::vector<os::Path>>;

/// `given` (from --plugins), GALE_PLUGIN_PATH, plugins/ in `directory`, and the installed set.
/// Throws UsageError if one of `given` is no folder.
Tiers search_path(const std::vector<std::string>& given, const os::Path& directory);

/// The absolute path of each *.so in the folders, once however many ways lead to it. Folders that do
/// not exist are passed over; one that cannot be read is a UsageError.
Tiers find_libraries(const Tiers& folders);

}  // namespace gale::plugin
