find_package(OpenSSL REQUIRED)
gale_layer(gale_net gale_control Boost::headers OpenSSL::SSL)
gale_compile_quickly()
