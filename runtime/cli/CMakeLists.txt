gale_layer(gale_plugin gale_executor gale_nimbus gale_supervisor gale_kit_json Boost::program_options)
target_compile_definitions(gale_cli PRIVATE GALE_VERSION="${PROJECT_VERSION}")

# Nothing here runs per tuple, so it is built for a short compile.
target_compile_options(gale_cli PRIVATE -O1)
set_target_properties(gale_cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_executable(gale main.cpp)
target_link_libraries(gale PRIVATE gale_cli)
add_dependencies(gale gale-worker gale-acker)
