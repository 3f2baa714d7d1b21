# One folder and one library per concept. Each may use only those before it; `./dev lint` checks.
set(layers base os net wire metrics topology control plugin transport routing storage checkpoint acker
           executor worker coordination director crew letters cli cluster supervisor api nimbus admin)

find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(zmq REQUIRED IMPORTED_TARGET libzmq)

# gale_layer(LIBRARIES...) makes the library gale_FOLDER from the folder's sources, less main.cpp.
function(gale_layer)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(gale_${name} STATIC ${sources})
  target_include_directories(gale_${name} PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
  target_link_libraries(gale_${name} PUBLIC ${ARGN})
endfunction()

# For what never runs per tuple: the folder's library is built for a short compile.
function(gale_compile_quickly)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  target_compile_options(gale_${name} PRIVATE $<IF:$<BOOL:${GALE_SANITIZE}>,-O0,-O1>)
  set_target_properties(gale_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

foreach(layer IN LISTS layers)
  if(layer STREQUAL "cluster" AND NOT GALE_CLUSTER)
    break()
  endif()
  add_subdirectory(${layer})
endforeach()
