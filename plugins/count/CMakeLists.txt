gale_add_plugin(count count.cpp)
