find_package(OpenSSL REQUIRED)
gale_test(cluster gale_test_trial gale_admin OpenSSL::SSL)
target_compile_definitions(cluster_test PRIVATE GALE_PROBES="${CMAKE_BINARY_DIR}/tests/probes"
                                                GALE_SEAWEEDFS="${CMAKE_BINARY_DIR}/seaweedfs")
