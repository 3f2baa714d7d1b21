gale_layer(gale_base yaml-cpp)
