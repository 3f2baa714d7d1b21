gale_test(plugin gale_plugin gale_test_support)
set(libraries ${CMAKE_CURRENT_BINARY_DIR}/libraries)
target_compile_definitions(plugin_test PRIVATE TEST_LIBRARIES="${libraries}"
                           GALE_WORKER="$<TARGET_FILE:gale-worker>")

# Not made with gale_add_plugin, which would refuse to link the broken ones.
foreach(name IN ITEMS chameleon unrelated unresolved)
  add_library(${name}_library MODULE libraries/${name}.cpp)
  target_link_libraries(${name}_library PRIVATE gale_sdk)
  set_target_properties(${name}_library PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${libraries})
  add_dependencies(plugin_test ${name}_library)
endforeach()
