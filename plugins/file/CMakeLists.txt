find_package(ZLIB REQUIRED)

add_library(gale_file STATIC
  bookmark.cpp completion.cpp decoders.cpp digest.cpp feed.cpp file_bolt.cpp file_reader.cpp file_sink.cpp
  file_spout.cpp follow.cpp gunzip.cpp output_extent.cpp output_file.cpp paths.cpp places.cpp publisher.cpp
  raw_bytes.cpp read_once.cpp receipts.cpp rotation.cpp saved.cpp sources.cpp spool.cpp stream_sink.cpp
  text_bytes.cpp transcoder.cpp)
target_include_directories(gale_file INTERFACE ..)
target_link_libraries(gale_file PUBLIC gale_kit PRIVATE ZLIB::ZLIB)
# As one unit it compiles sooner, and the path from a line to its emit is inlined.
set_target_properties(gale_file PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

gale_add_plugin(file plugin.cpp LIBRARIES gale_file)
