set(folder ${CMAKE_BINARY_DIR}/tests/probes)
gale_add_plugin(probes probes.cpp DIRECTORY ${folder} LIBRARIES Threads::Threads)
target_include_directories(probes_plugin PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(probes_plugin PRIVATE -O0)

# Link this to run topologies that use the probes.
add_library(gale_test_trial STATIC tallying.cpp trial.cpp)
target_link_libraries(gale_test_trial PUBLIC gale_test_support)
target_compile_options(gale_test_trial PRIVATE -O0)
target_compile_definitions(gale_test_trial PRIVATE GALE_PROBES="${folder}")
set_target_properties(gale_test_trial PROPERTIES UNITY_BUILD ON)
add_dependencies(gale_test_trial probes_plugin)
