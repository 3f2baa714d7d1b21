# One folder and one library per concept. Each may use only those before it; `./dev lint` checks.
set(layers base os wire metrics topology control plugin transport routing storage checkpoint acker
           executor worker coordination supervisor nimbus cli)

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

foreach(layer IN LISTS layers)
  add_subdirectory(${layer})
endforeach()
