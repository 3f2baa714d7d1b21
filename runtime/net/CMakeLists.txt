gale_layer(gale_base CURL::libcurl)
