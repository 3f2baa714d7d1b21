// Finds the files of a tail that were rotated while it was down, or not looking. Any thread.
#pragma once

#include <functional>
#include <gale/task.hpp>
#include <vector>

#include "paths.hpp"
#include "saved.hpp"

namespace gale::file {

struct Refound {
  Found found;        ///< Where it is now.
  Bookmark bookmark;  ///< Its `path` is the name that it was written under.
};

/// The files to go on with, oldest first: those in `saved` that still hold what was read, or else their
/// copies, and those that came and went under one of their names. It returns, and logs the loss of, only
/// inodes that are `mine`. Throws Mismatch if `pattern` is another one, and finds none of them.
std::vector<Refound> refind(const Saved& saved, const std::string& pattern, const Task& task,
                            const std::function<bool(std::uint64_t)>& mine);

/// Of the files that have had `name` and were rotated, those that are younger than all the `known` inodes,
/// oldest first.
std::vector<Found> rotated_since(const std::string& name, const std::vector<std::uint64_t>& known);

}  // namespace gale::file
