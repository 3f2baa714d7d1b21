// The one header that a plugin includes. See docs/writing-plugins.md.
#pragma once

#if __cplusplus < 202002L
#error "Gale's SDK needs C++20: compile with -std=c++20"
#endif

#include <array>
#include <gale/bolt.hpp>
#include <gale/grouping.hpp>
#include <gale/spout.hpp>

/// Exports a library's components, once per library:
/// GALE_PLUGIN(gale::spout<Reader>("reader"), gale::bolt<Writer>("writer"))
#define GALE_PLUGIN(...)                                                                       \
  extern "C" const gale_library* gale_plugin() {                                               \
    static const auto components = std::to_array<gale_component>({__VA_ARGS__});               \
    static const gale_library library{GALE_ABI_VERSION, components.size(), components.data()}; \
    return &library;                                                                           \
  }
