find_package(simdjson REQUIRED)

add_library(gale_kit_json STATIC src/json_reader.cpp src/json_writer.cpp src/utf8.cpp)
target_include_directories(gale_kit_json PUBLIC include)
target_link_libraries(gale_kit_json PUBLIC gale_sdk PRIVATE simdjson::simdjson absl::strings)
