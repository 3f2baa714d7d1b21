# They run millions of events, so unlike the tests they are worth optimising a little.
foreach(part IN ITEMS simulator workload)
  file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cpp)
  add_library(gale_${part} STATIC ${sources})
  target_include_directories(gale_${part} PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(gale_${part} PRIVATE -O1)
  set_target_properties(gale_${part} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endforeach()
target_link_libraries(gale_simulator PUBLIC gale_executor gale_acker gale_director GTest::gtest)
target_link_libraries(gale_workload PUBLIC gale_simulator)

gale_test(simulation gale_workload)
