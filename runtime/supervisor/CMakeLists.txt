gale_layer(gale_cluster gale_crew)
gale_compile_quickly()
