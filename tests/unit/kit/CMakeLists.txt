gale_test(kit gale_kit)
