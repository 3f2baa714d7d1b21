gale_layer(gale_control gale_os Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(gale_plugin PRIVATE BOOST_DLL_USE_STD_FS)
gale_compile_quickly()
