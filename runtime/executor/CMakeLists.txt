gale_layer(gale_routing gale_storage absl::flat_hash_map)
