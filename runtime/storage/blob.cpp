#include "storage/blob.hpp"

#include <gale/kit/key_hash.hpp>
#include <sstream>

#include "base/error.hpp"
#include "wire/codec.hpp"

namespace gale::storage {
namespace {

std::string first_line(BlobFormat format, std::string_view content) {
  return fmt::format("gale {} {} {:016x}\n", format.kind, format.version, checksum_of(content));
}

}  // namespace

std::uint64_t checksum_of(std::string_view content) { return XXH3_64bits(content.data(), content.size()); }

void write_blob(Blobs& blobs, const std::string& name, BlobFormat format, std::string_view content) {
  blobs.put(name, first_line(format, content), content);
}

void write_blob(const os::Path& path, BlobFormat format, std::string_view content) {
  BlobFolder folder(path.parent_path());
  write_blob(folder, path.filename(), format, content);
}

std::string read_blob(const Blobs& blobs, const std::string& name, BlobFormat format) {
  std::string content = blobs.get(name);
  const std::string line = content.substr(0, content.find('\n') + 1);
  content.erase(0, line.size());
  if (line == first_line(format, content)) return content;

  std::string word;
  std::uint32_t version = 0;
  std::istringstream(line) >> word >> word >> version;
  if (word == format.kind && version > format.version) {
    throw Error("{} has format {}, from a newer version of Gale", blobs.place_of(name), version);
  }
  throw Error("{} is damaged: its checksum does not match", blobs.place_of(name));
}

std::string read_blob(const os::Path& path, BlobFormat format) {
  return read_blob(BlobFolder(path.parent_path()), path.filename(), format);
}

std::string pack_list(Values items) {
  wire::Buffer content;
  wire::append_value(content, Value::list(items));
  return std::string(content.view());
}

Data unpack_list(std::string_view content) {
  wire::Decoder decoder;
  return Value::list(decoder.decode(content, max_stored_nesting));
}

}  // namespace gale::storage
