// The yardsticks for reading JSON lines. Each is one thread that takes the three fields which the window
// benchmark uses, and prints a sum of them.
#include <simdjson.h>

#include <fstream>
#include <iostream>
#include <span>
#include <vector>

namespace {

template <class Record>
std::uint64_t sum_of(Record& record) {
  std::uint64_t sum = record["ts"].get_int64().value();
  sum += record["user"].get_string().value().size();
  return sum + record["bytes"].get_int64().value();
}

/// As simdjson's manual has it: load the file, and parse each document.
std::uint64_t plain(const char* path) {
  simdjson::dom::parser parser;
  parser.threaded = false;
  std::uint64_t sum = 0;
  simdjson::dom::document_stream records = parser.load_many(path);
  for (simdjson::dom::element record : records) sum += sum_of(record);
  return sum;
}

/// The quickest that we found: a buffer that stays in the cache, and On Demand, which neither reads nor
/// checks the other fields.
std::uint64_t tuned(const char* path) {
  constexpr std::size_t block = 256 << 10U;
  std::ifstream file(path);
  std::vector<char> buffer(block + simdjson::SIMDJSON_PADDING);
  simdjson::ondemand::parser parser;
  parser.threaded = false;
  std::uint64_t sum = 0;
  for (std::size_t kept = 0; file;) {
    file.read(buffer.data() + kept, static_cast<std::streamsize>(block - kept));
    const std::string_view text(buffer.data(), kept + file.gcount());
    const std::size_t whole = text.rfind('\n') + 1;
    if (whole == 0) break;
    simdjson::ondemand::document_stream records = parser.iterate_many(text.data(), whole, block);
    for (simdjson::ondemand::document_reference record : records) sum += sum_of(record);
    kept = text.size() - whole;
    std::memmove(buffer.data(), buffer.data() + whole, kept);
  }
  return sum;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments(argv, argc);
  if (arguments.size() != 3) return 2;
  std::cout << (std::string_view(arguments[2]) == "tuned" ? tuned : plain)(arguments[1]) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
