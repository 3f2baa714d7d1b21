set(folder ${CMAKE_BINARY_DIR}/tests/pace)
gale_add_plugin(pace pace/pace.cpp DIRECTORY ${folder})
target_compile_options(pace_plugin PRIVATE -O0)

gale_test(time_integration gale_test_trial)
target_compile_definitions(time_integration_test PRIVATE GALE_PACE="${folder}"
                           GALE_EXAMPLE_RECORDS=$<IF:$<BOOL:${GALE_SANITIZE}>,100000,1000000>)
add_dependencies(time_integration_test join_plugin map_plugin pace_plugin parse_plugin window_plugin)
