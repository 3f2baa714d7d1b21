gale_layer(gale_base)
