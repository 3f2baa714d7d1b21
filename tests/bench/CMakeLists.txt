if(GALE_SANITIZE)
  return()
endif()

gale_add_plugin(bench plugins.cpp LIBRARIES absl::flat_hash_map DIRECTORY ${CMAKE_BINARY_DIR}/tests/bench/plugins)

gale_add_plugin(width width_plugins.cpp DIRECTORY ${CMAKE_BINARY_DIR}/tests/bench/plugins)

find_package(simdjson REQUIRED)
add_executable(simdjson_loop simdjson_loop.cpp)
target_link_libraries(simdjson_loop PRIVATE simdjson::simdjson)

add_executable(simulated_cluster simulated_cluster.cpp)
target_link_libraries(simulated_cluster PRIVATE gale_admin)
target_compile_options(simulated_cluster PRIVATE -O0)
set_target_properties(simdjson_loop simulated_cluster PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_custom_target(bench_plugins DEPENDS bench_plugin simdjson_loop simulated_cluster)
add_dependencies(bench_plugins width_plugin)
