# One unit, for a short compile. The unit tests link it too.
add_library(gale_shell OBJECT backlog.cpp bolt.cpp child.cpp connection.cpp emitter.cpp frames.cpp
                              handshake.cpp options.cpp process.cpp shell.cpp spout.cpp)
target_link_libraries(gale_shell PUBLIC gale_kit_json)
set_target_properties(gale_shell PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

gale_add_plugin(shell LIBRARIES gale_shell)
