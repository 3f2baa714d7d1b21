gale_add_plugin(generate generate.cpp LIBRARIES gale_kit_hash)
