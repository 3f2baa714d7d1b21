gale_layer(gale_transport)
