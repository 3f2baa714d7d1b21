gale_test(state gale_test_trial)
