// The hash behind all that the plugin saves, which must be the same in every release.
#pragma once

#include <cstdint>
#include <string_view>

namespace gale::file {

/// Of 63 bits, so that it is an integer Value.
std::uint64_t digest(std::string_view bytes, std::uint64_t seed = 0);

}  // namespace gale::file
