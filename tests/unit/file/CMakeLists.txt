find_package(ZLIB REQUIRED)

gale_test(file gale_file ZLIB::ZLIB)
