gale_test(cli gale_test_support)
