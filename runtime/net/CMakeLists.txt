gale_layer(gale_base gale_kit_url)
