gale_test(logic gale_test_trial)
add_dependencies(logic_test map_plugin parse_plugin)
