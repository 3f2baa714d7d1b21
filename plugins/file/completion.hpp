// Completes a publish to a regular file that a kill, a power loss or a full disk interrupted.
#pragma once

#include <cstdint>
#include <gale/kit/record_format.hpp>
#include <string_view>

#include "descriptor.hpp"

namespace gale::file {

/// `records` were being written at `offset`. Writes the rest of them there, if nothing else has taken
/// their place, and returns how many of their bytes the file then holds, as whole records.
std::size_t complete(const Descriptor& file, std::uint64_t offset, std::string_view records,
                     kit::Syntax syntax, const std::string& name);

}  // namespace gale::file
