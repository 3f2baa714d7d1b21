add_library(version_1_plugin MODULE version-1/plugin.c)
target_include_directories(version_1_plugin PRIVATE version-1)
set_target_properties(version_1_plugin PROPERTIES C_STANDARD 11 LIBRARY_OUTPUT_DIRECTORY plugins)

gale_test(abi gale_test_support)
add_dependencies(abi_test version_1_plugin)
target_compile_definitions(abi_test PRIVATE FROZEN_PLUGINS="$<TARGET_FILE_DIR:version_1_plugin>")
