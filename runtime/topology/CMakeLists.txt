gale_layer(gale_base gale_kit_hash yaml-cpp absl::time)

# Reading a file is quick work, so that part is built for a short compile. Workers link only the rest.
target_compile_options(gale_topology PRIVATE -O1)
set_target_properties(gale_topology PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(plan.cpp context.cpp layout.cpp plugins.cpp scalars.cpp spelling.cpp
                            time_gauges.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
