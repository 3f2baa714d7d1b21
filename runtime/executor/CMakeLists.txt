gale_layer(gale_checkpoint absl::flat_hash_map)
