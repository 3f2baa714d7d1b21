gale_add_plugin(split split.cpp)
