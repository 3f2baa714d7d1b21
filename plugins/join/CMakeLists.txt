gale_add_plugin(join join.cpp sides.cpp LIBRARIES absl::btree absl::flat_hash_map absl::inlined_vector)
target_include_directories(join_plugin PRIVATE ${PROJECT_SOURCE_DIR}/sdk/kit/include)
set_target_properties(join_plugin PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
