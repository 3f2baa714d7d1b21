gale_layer(gale_cli gale_nimbus gale_supervisor)
gale_compile_quickly()

add_executable(gale-cluster main.cpp)
target_link_libraries(gale-cluster PRIVATE gale_admin)
add_dependencies(gale gale-cluster)
