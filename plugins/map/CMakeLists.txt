# The C++ build of Lua raises errors as exceptions, so destructors run.
pkg_check_modules(LUA REQUIRED IMPORTED_TARGET lua5.4-c++)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET libcrypto)

# Link this and include "lua/program.hpp" or "lua/templates.hpp" to evaluate users' expressions.
add_library(gale_lua STATIC
  lua/bridge.cpp lua/bridge_tables.cpp lua/budget.cpp lua/collections.cpp lua/helpers.cpp lua/hints.cpp
  lua/library.cpp lua/machine.cpp lua/program.cpp lua/rehearsal.cpp lua/source.cpp lua/strings.cpp
  lua/templates.cpp)
target_include_directories(gale_lua INTERFACE .)
target_link_libraries(gale_lua PUBLIC gale_kit
                      PRIVATE gale_kit_hash PkgConfig::LUA PkgConfig::RE2 PkgConfig::CRYPTO absl::strings absl::time)

gale_add_plugin(map map.cpp options.cpp LIBRARIES gale_lua absl::strings)
set_target_properties(gale_lua map_plugin PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
