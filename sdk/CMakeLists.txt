add_library(gale_sdk INTERFACE)
target_include_directories(gale_sdk INTERFACE include)
target_compile_features(gale_sdk INTERFACE cxx_std_20)

# gale_add_plugin(NAME SOURCES... [LIBRARIES ...] [DIRECTORY dir]) builds NAME.so as the target
# NAME_plugin. Without DIRECTORY it joins the installed set.
function(gale_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" DIRECTORY LIBRARIES)
  if(NOT arg_DIRECTORY)
    set(arg_DIRECTORY ${CMAKE_BINARY_DIR}/lib/gale/plugins)
  endif()
  add_library(${name}_plugin MODULE ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name}_plugin PRIVATE gale_sdk ${arg_LIBRARIES})
  target_link_options(${name}_plugin PRIVATE LINKER:--no-undefined
                      LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  set_target_properties(${name}_plugin PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${arg_DIRECTORY})
endfunction()

gale_add_folders()
