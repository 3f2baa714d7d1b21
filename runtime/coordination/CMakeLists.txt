gale_layer(gale_storage)
