gale_layer(gale_executor gale_plugin)
add_executable(gale-worker main.cpp)
target_link_libraries(gale-worker PRIVATE gale_worker)
