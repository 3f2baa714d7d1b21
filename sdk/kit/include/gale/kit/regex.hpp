// Compiles a user's regular expression. Any thread. Whoever includes this links RE2.
#pragma once

#include <re2/re2.h>

#include <gale/errors.hpp>
#include <memory>
#include <string>

namespace gale::kit {

/// Throws Reject, with the cause.
inline std::unique_ptr<const RE2> compile_regex(std::string pattern) {
  auto regex = std::make_unique<const RE2>(pattern, RE2::Quiet);
  // Most other engines spell a named group (?<name>...).
  if (regex->error_code() == RE2::ErrorBadPerlOp &&
      RE2::GlobalReplace(&pattern, R"(\(\?<(\w+>))", R"((?P<\1)") > 0) {
    regex = std::make_unique<const RE2>(pattern, RE2::Quiet);
  }
  if (regex->ok()) return regex;
  const bool is_missing =
      regex->error_code() == RE2::ErrorBadPerlOp || regex->error_code() == RE2::ErrorBadEscape;
  throw Reject("is not a valid regular expression: " + regex->error() +
               (is_missing ? " (RE2 has no lookaround and no backreferences)" : ""));
}

}  // namespace gale::kit
