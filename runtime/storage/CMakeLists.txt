gale_layer(gale_os gale_wire gale_kit_hash absl::time)
