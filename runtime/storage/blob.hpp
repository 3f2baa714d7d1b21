// Stored files that never change. Each opens with one line, "gale KIND VERSION CHECKSUM", so that
// damage and newer formats are refused by name.
#pragma once

#include <cstdint>
#include <gale/data.hpp>
#include <string>
#include <string_view>

#include "storage/blobs.hpp"

namespace gale::storage {

struct BlobFormat {
  std::string_view kind;
  std::uint32_t version;
};

std::uint64_t checksum_of(std::string_view content);

/// Durable on return.
void write_blob(Blobs& blobs, const std::string& name, BlobFormat format, std::string_view content);
void write_blob(const os::Path& path, BlobFormat format, std::string_view content);

/// Returns the content, or throws an Error that names the file and the fault.
std::string read_blob(const Blobs& blobs, const std::string& name, BlobFormat format);
std::string read_blob(const os::Path& path, BlobFormat format);

/// How deep the values in a blob may be nested: a tuple's, and the records around it.
inline constexpr std::uint32_t max_stored_nesting = GALE_MAX_NESTING + 32;

/// Most content is one msgpack array.
std::string pack_list(Values items);
Data unpack_list(std::string_view content);

}  // namespace gale::storage
