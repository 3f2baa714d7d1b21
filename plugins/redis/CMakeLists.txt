pkg_check_modules(HIREDIS IMPORTED_TARGET hiredis)
if(GALE_CONNECTORS AND HIREDIS_FOUND)
  gale_add_plugin(redis redis.cpp connection.cpp command.cpp
                  LIBRARIES gale_lua gale_kit_url PkgConfig::HIREDIS absl::strings)
  set_target_properties(redis_plugin PROPERTIES UNITY_BUILD ON)
endif()
