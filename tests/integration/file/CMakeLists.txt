gale_test(file_run gale_test_support)
