gale_test(faults gale_test_trial)
