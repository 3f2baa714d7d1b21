pkg_check_modules(LUA REQUIRED IMPORTED_TARGET lua5.4-c++)

gale_test(map gale_lua PkgConfig::LUA)
