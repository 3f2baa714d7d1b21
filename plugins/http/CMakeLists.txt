if(GALE_CONNECTORS)
  gale_add_plugin(http http.cpp request.cpp transfers.cpp
                  LIBRARIES gale_lua gale_kit_url absl::strings Threads::Threads)
  set_target_properties(http_plugin PROPERTIES UNITY_BUILD ON)
endif()
