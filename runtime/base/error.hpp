// The runtime's exceptions. Their text is for users: it names the place and the cause.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace gale {

class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Bad usage or a bad topology, found before anything ran: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A server that does not answer, or cannot serve just now. The same call may work later.
class Unreachable : public Error {
 public:
  using Error::Error;
};

}  // namespace gale
