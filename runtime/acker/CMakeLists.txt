gale_layer(gale_checkpoint)
add_executable(gale-acker main.cpp)
target_link_libraries(gale-acker PRIVATE gale_acker)
