find_package(GTest REQUIRED)
include(GoogleTest)

# gale_test(NAME LIBRARIES...) makes the program NAME_test from the current folder's sources.
function(gale_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  # Tests are built for a short compile, as one unit each, so their helpers' names must differ.
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  # ctest is given two places for each core. A cluster's tests mostly wait for timeouts, and take one.
  set(places 2)
  if(name STREQUAL "cluster")
    set(places 1)
  endif()
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 300 PROCESSORS ${places} LABELS ${name})
endfunction()

gale_add_folders()
