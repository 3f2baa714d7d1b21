find_package(CURL REQUIRED)
gale_layer(gale_base CURL::libcurl)
