// Secrets: references that only a worker resolves, and masking for all that is shown.
//
// Inside a plan's strings, a reference is the secret's name between two NUL bytes. No topology file
// or command line can hold a NUL, so no value can pose as a reference.
#pragma once

#include <functional>
#include <gale/data.hpp>
#include <string>
#include <string_view>

namespace gale {

std::string secret_reference(std::string_view name);

/// A copy of `value` in which each reference is replaced by `resolve(name)`.
Data replace_secrets(Value value, const std::function<std::string(std::string_view)>& resolve);

/// A copy in which references read as the user wrote them: ${secret:NAME}.
Data show_secret_references(Value value);

/// Makes `mask_secrets` hide this text from now on, in this process. Any thread.
void remember_secret(std::string_view text);
/// The same for an option that is declared secret. Of a list or map, such as of headers, it takes the words
/// that are long enough to be a key.
void remember_secrets_in(Value option);

/// Hides remembered secrets and the passwords of URLs. Any thread.
std::string mask_secrets(std::string_view text);

}  // namespace gale
