# Link this to start the real `gale` from a test.
add_library(gale_test_support STATIC gale.cpp sandbox.cpp)
target_include_directories(gale_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gale_test_support PUBLIC gale_os gale_kit_json GTest::gtest)
target_compile_options(gale_test_support PRIVATE -O0)
target_compile_definitions(gale_test_support PUBLIC GALE_PROGRAM="$<TARGET_FILE:gale>"
                           GALE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(gale_test_support PROPERTIES UNITY_BUILD ON)
add_dependencies(gale_test_support gale count_plugin exclaim_plugin file_plugin generate_plugin
                 sessions_plugin shell_plugin split_plugin)
