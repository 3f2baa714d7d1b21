gale_add_plugin(exclaim exclaim/exclaim.cpp)
