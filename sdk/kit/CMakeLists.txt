find_package(simdjson REQUIRED)

add_library(gale_kit_json STATIC src/json_reader.cpp src/json_writer.cpp src/utf8.cpp)
target_include_directories(gale_kit_json PUBLIC include)
target_link_libraries(gale_kit_json PUBLIC gale_sdk PRIVATE simdjson::simdjson absl::strings)

find_library(CSV_LIBRARY csv REQUIRED)

add_library(gale_kit STATIC
  src/csv_header.cpp src/csv_reader.cpp src/csv_row.cpp src/field_converter.cpp src/line_splitter.cpp
  src/numbers.cpp src/record_format.cpp src/record_reader.cpp src/record_writer.cpp src/times.cpp)
target_link_libraries(gale_kit PUBLIC gale_kit_json PRIVATE ${CSV_LIBRARY} absl::strings absl::time)
# The standard headers take longer to compile than these small files do.
set_target_properties(gale_kit PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_library(gale_kit_hash STATIC src/key_hash.cpp)
target_include_directories(gale_kit_hash PUBLIC include)
target_link_libraries(gale_kit_hash PUBLIC gale_sdk)

find_package(CURL REQUIRED GLOBAL)
add_library(gale_kit_url STATIC src/url.cpp)
target_include_directories(gale_kit_url PUBLIC include)
target_link_libraries(gale_kit_url PUBLIC CURL::libcurl)
