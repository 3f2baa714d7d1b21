file(GLOB simulator_sources CONFIGURE_DEPENDS simulator/*.cpp)
add_library(gale_simulator STATIC ${simulator_sources})
target_include_directories(gale_simulator PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gale_simulator PUBLIC gale_executor gale_acker gale_nimbus GTest::gtest)
# It runs millions of events, so unlike the tests it is worth optimising a little.
target_compile_options(gale_simulator PRIVATE -O1)
set_target_properties(gale_simulator PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

gale_test(simulation gale_simulator)
