gale_layer(gale_os gale_net gale_wire gale_kit_hash absl::time Boost::headers)
set_source_files_properties(places.cpp PROPERTIES COMPILE_OPTIONS -O1)
