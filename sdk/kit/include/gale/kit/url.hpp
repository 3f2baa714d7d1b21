// A server's address as a connector's option gives it, parsed by libcurl. Any thread.
#pragma once

#include <string>
#include <string_view>

namespace gale::kit {

/// Its parts are decoded, and empty where it has none.
struct Url {
  std::string scheme;
  std::string user;
  std::string password;
  std::string host;
  std::string port;
  std::string path;

  /// Throws std::invalid_argument, which never quotes the text.
  static Url parse(const std::string& text);
  /// For messages: "redis://db:6379".
  [[nodiscard]] std::string server() const {
    return scheme + "://" + host + (port.empty() ? "" : ':' + port);
  }
};

/// Whether an option's text waits for a secret, as it does during `plan`, and so cannot be judged yet.
inline bool awaits_secret(std::string_view text) { return text.find("${secret:") != std::string_view::npos; }

/// Appends all but letters, digits and -._~ as %XX.
void append_percent_encoded(std::string& out, std::string_view text);

}  // namespace gale::kit
