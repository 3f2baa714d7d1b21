gale_layer(gale_control gale_os Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(gale_plugin PRIVATE BOOST_DLL_USE_STD_FS)

# Nothing here runs per tuple, so it is built for a short compile.
target_compile_options(gale_plugin PRIVATE -O1)
set_target_properties(gale_plugin PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
