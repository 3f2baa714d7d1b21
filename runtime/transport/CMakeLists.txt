gale_layer(gale_os gale_wire gale_control PkgConfig::zmq)
