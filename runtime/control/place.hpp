// Where blobs are kept, and what it takes to reach them. It holds credentials, and is never shown.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace gale::control {

/// Returns the name, unless it could lead out of the folder that it is meant to be in.
inline std::string plain_name(std::string name) {
  if (name.empty() || name == "." || name == ".." ||
      name.find_first_of(std::string_view("/\0", 2)) != std::string::npos)
    throw UsageError("a stored file cannot have that name");
  return name;
}

struct Place {
  enum class Kind : std::uint8_t { folder, nimbus, s3 };

  std::string root;  ///< A folder, or the URL of Nimbus or of a bucket.
  Kind kind = Kind::folder;
  std::string path;         ///< Below the root. Each of its names is followed by a slash.
  std::string credentials;  ///< Nimbus's token, or KEY:SECRET for S3.
  std::string certificate;  ///< Whom to trust, as PEM. Empty for the system's authorities.
  std::string region;
  bool waits = false;  ///< An outage or a full disk is waited out.

  Place operator/(const std::string& name) const {
    Place below = *this;
    below.path += plain_name(name) + '/';
    return below;
  }
};

}  // namespace gale::control
