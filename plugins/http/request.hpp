// The options `url`, `method`, `headers` and `body`, and the request that they make of an input. One thread.
#pragma once

#include <gale/context.hpp>

#include "lua/templates.hpp"

namespace gale::http {

struct Request {
  std::string method;
  std::string url;
  Names headers;  ///< As libcurl takes them.
  std::optional<std::string> body;
};

class RequestMaker {
 public:
  /// Throws std::invalid_argument.
  RequestMaker(const Context& context, const Names& fields);

  [[nodiscard]] const std::string& method() const { return method_; }
  /// For messages: "https://api.example.com".
  [[nodiscard]] const std::string& server() const { return server_; }
  /// Throws Reject.
  Request request_for(Values row);

 private:
  void read_url(const Context& context);
  std::string read_headers(const Context& context);
  void read_body(const Context& context, const std::string& content_type);
  void add_json(Value value);
  void add_json_string(std::string_view written_as);

  Names fields_;
  std::string method_;
  std::string server_;
  lua::Templates templates_;
  lua::Template url_;
  std::vector<std::pair<std::string, lua::Template>> headers_;
  std::optional<lua::Template> body_;
  bool sends_input_ = false;
};

}  // namespace gale::http
