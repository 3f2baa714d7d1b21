gale_test(time gale_acker)
