gale_layer(gale_storage gale_routing)
