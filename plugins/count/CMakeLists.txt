gale_add_plugin(count count.cpp LIBRARIES gale_kit_hash absl::flat_hash_map)
