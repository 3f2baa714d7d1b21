// The option `command`, and requests in Redis's protocol, where each argument has its length before it and so
// stays one argument. One thread.
#pragma once

#include <gale/context.hpp>

#include "lua/templates.hpp"

namespace gale::redis {

void append_request(std::string& out, const Names& arguments);

class Command {
 public:
  /// Throws std::invalid_argument for one that cannot be sent for each input.
  Command(const Context& context, const Names& fields);

  /// In upper case.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Whether sending it again leaves Redis as it was.
  [[nodiscard]] bool is_idempotent() const;
  /// Valid until the next call. Throws Reject.
  std::string_view request_for(Values row);

 private:
  std::string name_;
  lua::Templates templates_;
  std::vector<lua::Template> arguments_;
  std::string argument_;
  std::string request_;
};

}  // namespace gale::redis
