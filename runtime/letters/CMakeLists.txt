gale_layer(gale_executor)
target_compile_options(gale_letters PRIVATE -O1)
