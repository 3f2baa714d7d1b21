gale_test(topology gale_topology)
