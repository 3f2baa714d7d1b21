gale_add_plugin(generate generate.cpp)
