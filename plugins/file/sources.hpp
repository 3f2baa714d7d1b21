// The inputs of a spout that does not follow, each with what was read of it before. Any thread.
#pragma once

#include <gale/context.hpp>
#include <optional>
#include <vector>

#include "paths.hpp"
#include "saved.hpp"

namespace gale::file {

struct Source {
  Found found;
  std::optional<Bookmark> bookmark;  ///< All tasks' together.
};

/// In the order of reading. Throws if there are none, or one is unreadable; and Mismatch if they are not
/// what `saved` describes.
std::vector<Source> find_sources(const Context& context, const Saved& saved);

/// Also one that is named for a descriptor, as "-" is.
Descriptor open_source(const std::string& path, int access = O_RDONLY);

}  // namespace gale::file
