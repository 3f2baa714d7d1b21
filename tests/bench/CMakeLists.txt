gale_add_plugin(bench plugins.cpp LIBRARIES absl::flat_hash_map DIRECTORY ${CMAKE_BINARY_DIR}/tests/bench/plugins)

gale_add_plugin(width width_plugins.cpp DIRECTORY ${CMAKE_BINARY_DIR}/tests/bench/plugins)

find_package(simdjson REQUIRED)
add_executable(simdjson_loop simdjson_loop.cpp)
target_link_libraries(simdjson_loop PRIVATE simdjson::simdjson)
set_target_properties(simdjson_loop PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_custom_target(bench_plugins DEPENDS bench_plugin simdjson_loop)
add_dependencies(bench_plugins width_plugin)
