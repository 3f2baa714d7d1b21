#include "source.hpp"

#include <absl/strings/ascii.h>

#include <array>
#include <charconv>
#include <set>

namespace gale::lua {
namespace {

constexpr std::string_view chunk_name = "=lua";

bool is_of_word(char c) { return absl::ascii_isalnum(c) || c == '_'; }

std::size_t size_through(std::string_view text, std::string_view closer) {
  return std::min(text.find(closer), text.size()) + closer.size();
}

/// Of [[...]] or [==[...]==]; 0 if none starts here.
std::size_t long_string_size(std::string_view text) {
  const std::size_t second = text.find_first_not_of('=', 1);
  if (!text.starts_with('[') || second == std::string_view::npos || text[second] != '[') return 0;
  return size_through(text, "]" + std::string(second - 1, '=') + "]");
}

/// A comment counts as a token here.
std::size_t token_size(std::string_view text) {
  if (text.starts_with("--")) {
    const std::size_t size = long_string_size(text.substr(2));
    return size > 0 ? size + 2 : text.find_first_of("\r\n");
  }
  if (const std::size_t size = long_string_size(text); size > 0) return size;
  if (is_of_word(text.front())) return std::ranges::find_if_not(text, is_of_word) - text.begin();
  if (text.starts_with("..") || text.starts_with("//")) return 2;
  if (text.front() != '"' && text.front() != '\'') return 1;
  std::size_t end = 1;
  while (end < text.size() && text[end] != text.front()) end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

}  // namespace

Tokens tokens_of(std::string_view text) {
  Tokens tokens;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, token_size(text));
    text.remove_prefix(token.size());
    if (!absl::ascii_isspace(token.front()) && !token.starts_with("--")) tokens.push_back(token);
  }
  return tokens;
}

bool is_identifier(std::string_view word) {
  static const std::set<std::string_view> reserved{
      "and",   "break", "do",  "else", "elseif", "end",    "false", "for",  "function", "goto",  "if",  "in",
      "local", "nil",   "not", "or",   "repeat", "return", "then",  "true", "until",    "while", "_ENV"};
  return !word.empty() && !absl::ascii_isdigit(word.front()) && std::ranges::all_of(word, is_of_word) &&
         !reserved.contains(word);
}

std::optional<std::string_view> plain_text(std::string_view token) {
  if ((token.front() != '"' && token.front() != '\'') || token.find('\\') != std::string_view::npos)
    return {};
  return token.substr(1, token.size() - 2);
}

bool can_loop(const Tokens& tokens) {
  constexpr std::array<std::string_view, 5> loops{"for", "while", "repeat", "goto", "function"};
  return std::ranges::find_first_of(tokens, loops) != tokens.end();
}

bool divides(const Tokens& tokens) {
  return std::ranges::any_of(tokens, [](std::string_view token) { return token == "//" || token == "%"; });
}

Names members_used(const Tokens& tokens, std::string_view owner) {
  Names members;
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i] != owner || (i > 0 && tokens[i - 1] == ".")) continue;
    if (tokens[i + 1] == ".") members.emplace_back(tokens[i + 2]);
    const auto key = plain_text(tokens[i + 2]);
    if (tokens[i + 1] == "[" && key && i + 3 < tokens.size() && tokens[i + 3] == "]")
      members.emplace_back(*key);
  }
  return members;
}

void Usage::note(const Tokens& tokens, std::string_view variable) {
  for (std::size_t start = 0; start < tokens.size(); ++start) {
    if (tokens[start] != variable) continue;
    Usage* part = this;
    const std::size_t end = std::min<std::size_t>(tokens.size(), start + (2 * GALE_MAX_NESTING));
    for (std::size_t i = start + 2; i < end && tokens[i - 1] == "."; i += 2) {
      const auto known = std::ranges::find(part->members, tokens[i], &Usage::key);
      part =
          known != part->members.end() ? &*known : &part->members.emplace_back(Usage{std::string(tokens[i])});
    }
    part->is_whole = true;
  }
}

// Lua's compiler knows the scopes. With every word declared around the code, the free ones are its upvalues.
Names free_names(lua_State* lua, const std::string& code, const Tokens& tokens) {
  constexpr std::size_t most_locals = 150;
  std::set<std::string_view> words(tokens.begin(), tokens.end());
  std::erase_if(words, [](std::string_view word) { return !is_identifier(word); });
  Names found;
  while (!words.empty()) {
    std::string probe;
    for (std::size_t i = 0; i < most_locals && !words.empty(); ++i) {
      probe.append("local ").append(words.extract(words.begin()).value()).append(" ");
    }
    probe.append("return function() ").append(code).append("\nend");
    if (const auto fault = load(lua, probe)) throw Reject(fault->message);
    lua_call(lua, 0, 1);
    const char* name = nullptr;
    for (int i = 1; (name = lua_getupvalue(lua, -1, i)) != nullptr; ++i) {
      if (is_identifier(name)) found.emplace_back(name);
      lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
  }
  return found;
}

Fault::Fault(std::string_view text) {
  // An error that was caught and raised again has several places. The first is the latest.
  for (const std::string prefix = std::string(chunk_name.substr(1)) + ":"; text.starts_with(prefix);) {
    int number = 0;
    const char* end = std::from_chars(text.begin() + prefix.size(), text.end(), number).ptr;
    if (!std::string_view(end, text.end()).starts_with(": ")) break;
    if (line == 0) line = number;
    text = {end + 2, text.end()};
  }
  message = text;
}

std::optional<Fault> load(lua_State* lua, const std::string& code) {
  if (luaL_loadbufferx(lua, code.data(), code.size(), chunk_name.data(), "t") == LUA_OK) return {};
  Fault fault(lua_tostring(lua, -1));
  lua_pop(lua, 1);
  return fault;
}

}  // namespace gale::lua
