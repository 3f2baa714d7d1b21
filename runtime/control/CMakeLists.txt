gale_layer(gale_topology gale_metrics nlohmann_json::nlohmann_json)
# nlohmann is slow to optimise, and nothing here runs per tuple.
target_compile_options(gale_control PRIVATE -O1)
