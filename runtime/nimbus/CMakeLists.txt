gale_layer(gale_cluster gale_api gale_letters gale_kit_json)
gale_compile_quickly()
