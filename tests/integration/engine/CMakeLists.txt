gale_test(engine gale_test_trial)
