// Stored files that never change. Each opens with one line, "gale KIND VERSION CHECKSUM", so that
// damage and newer formats are refused by name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "os/files.hpp"

namespace gale::storage {

struct BlobFormat {
  std::string_view kind;
  std::uint32_t version;
};

/// Durable on return.
void write_blob(const os::Path& path, BlobFormat format, std::string_view content);

/// Returns the content, or throws an Error that names the file and the fault.
std::string read_blob(const os::Path& path, BlobFormat format);

}  // namespace gale::storage
