// A request to Gale's HTTP API, and its answer.
#pragma once

#include <functional>
#include <gale/description.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/error.hpp"

namespace gale::api {

struct Request {
  std::string method;
  Names path;  ///< Decoded. A slash at the end gives an empty name.
  std::multimap<std::string, std::string> query;
  std::string token;
  std::string body;

  /// `target` is the path and the query, as they were sent.
  static Request of(std::string method, std::string_view target, std::string_view authorization);

  [[nodiscard]] Names values(const std::string& key) const;
  [[nodiscard]] std::optional<std::string> value(const std::string& key) const;
  /// Whether the key is there, with any value but "false" or "0".
  [[nodiscard]] bool has(const std::string& key) const;
  [[nodiscard]] std::optional<std::uint64_t> number(const std::string& key) const;
};

/// Throws a UsageError, which begins with `what`, unless the text is a whole number from 0 to `most`.
std::uint64_t whole_number(const std::string& text, std::string_view what, std::uint64_t most = UINT64_MAX);

struct Response {
  using Body = std::shared_ptr<const std::string>;

  explicit Response(Body shared, const char* content_type) : body(std::move(shared)), type(content_type) {}
  explicit Response(std::string text, const char* content_type = "application/json")
      : Response(std::make_shared<const std::string>(std::move(text)), content_type) {}

  Body body;
  const char* type;
  unsigned status = 200;
};

/// A UsageError with a status other than 400.
class Refusal : public UsageError {
 public:
  template <class... Args>
  Refusal(unsigned code, fmt::format_string<Args...> format, Args&&... args)
      : UsageError(format, std::forward<Args>(args)...), status(code) {}

  unsigned status;
};

/// As Storm spells errors. Unreachable is 503, and what is no UsageError is 500.
Response response_to(const std::exception& error);

/// What is to be done with a request whose head has been accepted.
struct Handling {
  std::function<Response(const Request&)> handle;
  std::uint64_t largest_body = 0;
};

/// Throws to refuse. It sees no body, and must not block.
using Router = std::function<Handling(const Request&)>;

}  // namespace gale::api
