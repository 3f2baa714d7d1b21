#include "base/secrets.hpp"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <mutex>
#include <vector>

namespace gale {
namespace {

constexpr const char* mask = "***";

struct Remembered {
  std::mutex mutex;
  std::vector<std::pair<std::string, std::string>> replacements;
};

Remembered& remembered() {
  static Remembered instance;
  return instance;
}

std::string mask_url_passwords(std::string text) {
  for (std::size_t at = text.find("://"); at != std::string::npos; at = text.find("://", at + 1)) {
    const std::size_t start = at + 3;
    const std::string_view url =
        std::string_view(text).substr(start, text.find_first_of(" \t\r\n\"", start) - start);
    const std::size_t colon = url.find(':');
    const std::size_t slash = url.find('/');
    if (colon >= slash) continue;
    // Passwords are often pasted with a '/' unescaped. Digits before one are a port, though.
    const bool has_port = url.find_first_not_of("0123456789", colon + 1) == slash || url.starts_with('[');
    const std::size_t in_authority = url.substr(0, slash).rfind('@');
    const std::size_t host = in_authority != std::string::npos || has_port ? in_authority : url.rfind('@');
    if (host != std::string::npos && colon < host) text.replace(start + colon + 1, host - colon - 1, mask);
  }
  return text;
}

}  // namespace

std::string secret_reference(std::string_view name) { return '\0' + std::string(name) + '\0'; }

Data replace_secrets(Value value, const std::function<std::string(std::string_view)>& resolve) {
  if (value.is(GALE_STRING)) {
    const std::vector<std::string> parts = absl::StrSplit(std::string(value.text()), '\0');
    std::string text;
    for (std::size_t i = 0; i < parts.size(); ++i) text += i % 2 == 0 ? parts[i] : resolve(parts[i]);
    return text;
  }
  if (!value.is(GALE_LIST) && !value.is(GALE_MAP)) return value;
  std::vector<Data> items;
  for (const Value& item : value.items()) items.push_back(replace_secrets(item, resolve));
  const std::vector<Value> views(items.begin(), items.end());
  return value.is(GALE_LIST) ? Value::list(views) : Value::map(views);
}

Data show_secret_references(Value value) {
  return replace_secrets(value, [](std::string_view name) { return "${secret:" + std::string(name) + "}"; });
}

void remember_secret(std::string_view text) {
  if (text.empty()) return;
  const std::scoped_lock lock(remembered().mutex);
  const std::pair<std::string, std::string> replacement(text, mask);
  auto& all = remembered().replacements;
  if (std::ranges::find(all, replacement) == all.end()) all.push_back(replacement);
}

void remember_secrets_in(Value option) {
  constexpr std::size_t shortest_key = 8;
  if (option.is(GALE_STRING)) remember_secret(option.text());
  if (!option.is(GALE_LIST) && !option.is(GALE_MAP)) return;
  const std::size_t step = option.is(GALE_MAP) ? 2 : 1;
  for (std::size_t i = step - 1; i < option.items().size(); i += step) {
    const Value item = option.items()[i];
    if (!item.is(GALE_STRING)) {
      remember_secrets_in(item);
      continue;
    }
    for (const std::string& word : std::vector<std::string>(absl::StrSplit(std::string(item.text()), ' '))) {
      if (word.size() >= shortest_key) remember_secret(word);
    }
  }
}

std::string mask_secrets(std::string_view text) {
  const std::scoped_lock lock(remembered().mutex);
  return mask_url_passwords(absl::StrReplaceAll(std::string(text), remembered().replacements));
}

}  // namespace gale
