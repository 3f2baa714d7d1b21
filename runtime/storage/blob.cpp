#include "storage/blob.hpp"

#include <gale/kit/key_hash.hpp>
#include <sstream>

#include "base/error.hpp"

namespace gale::storage {
namespace {

std::string first_line(BlobFormat format, std::string_view content) {
  return fmt::format("gale {} {} {:016x}\n", format.kind, format.version,
                     XXH3_64bits(content.data(), content.size()));
}

}  // namespace

void write_blob(const os::Path& path, BlobFormat format, std::string_view content) {
  os::write_file_durably(path, first_line(format, content).append(content));
}

std::string read_blob(const os::Path& path, BlobFormat format) {
  std::string content = os::read_file(path);
  const std::string line = content.substr(0, content.find('\n') + 1);
  content.erase(0, line.size());
  if (line == first_line(format, content)) return content;

  std::string word;
  std::uint32_t version = 0;
  std::istringstream(line) >> word >> word >> version;
  if (word == format.kind && version > format.version) {
    throw Error("{} has format {}, from a newer version of Gale", path.string(), version);
  }
  throw Error("{} is damaged: its checksum does not match", path.string());
}

}  // namespace gale::storage
