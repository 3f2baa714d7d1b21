// HTTP requests, on libcurl. Any thread; each keeps its own connections open.
#pragma once

#include <string>
#include <string_view>

#include "base/clock.hpp"

namespace gale::net {

struct Request {
  std::string method = "GET";
  std::string url;
  std::string_view head;  ///< The body is this and then `body`.
  std::string_view body;
  std::string certificate;  ///< Whom to trust, as PEM. Empty for the system's authorities.
  std::string token;        ///< For Nimbus, which is never reached through a proxy.
  std::string s3_key;       ///< KEY:SECRET
  std::string s3_region;
  Duration patience = 30s;  ///< For the server to move a byte; 0 for no limit.
};

struct Response {
  int status = 0;
  std::string body;
};

/// Throws Unreachable if no answer comes, and Error if the server is not to be trusted.
Response send(const Request& request);

/// For one name of a path, or one value of a query.
std::string url_escape(std::string_view text);
std::string url_unescape(std::string_view text);

}  // namespace gale::net
