gale_add_plugin(window aggregates.cpp count_windows.cpp options.cpp results.cpp sessions.cpp sliding.cpp
                time_windows.cpp window.cpp LIBRARIES absl::flat_hash_map absl::strings)
target_include_directories(window_plugin PRIVATE ${PROJECT_SOURCE_DIR}/sdk/kit/include)
set_target_properties(window_plugin PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
