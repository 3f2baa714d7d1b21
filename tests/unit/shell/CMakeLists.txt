gale_test(shell gale_shell)
target_include_directories(shell_test PRIVATE ${PROJECT_SOURCE_DIR}/plugins/shell)
