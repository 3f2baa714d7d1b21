gale_layer(gale_topology nlohmann_json::nlohmann_json)
