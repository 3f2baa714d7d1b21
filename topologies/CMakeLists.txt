gale_add_plugin(exclaim exclaim/exclaim.cpp)
gale_add_plugin(sessions sessions/sessions.cpp)
