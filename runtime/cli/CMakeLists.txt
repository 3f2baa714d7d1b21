gale_layer(gale_plugin gale_letters gale_director gale_crew gale_kit_json Boost::program_options)
target_compile_definitions(gale_cli PRIVATE GALE_VERSION="${PROJECT_VERSION}")
gale_compile_quickly()

add_executable(gale main.cpp)
target_link_libraries(gale PRIVATE gale_cli)
add_dependencies(gale gale-worker gale-acker)
