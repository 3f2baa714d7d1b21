gale_add_plugin(bench plugins.cpp LIBRARIES absl::flat_hash_map DIRECTORY ${CMAKE_BINARY_DIR}/tests/bench/plugins)
add_custom_target(bench_plugins DEPENDS bench_plugin)
