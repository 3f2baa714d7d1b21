// What can be told from Lua's text before it runs, and the messages about it. Any thread.
#pragma once

#include <lua.hpp>

#include "program.hpp"

namespace gale::lua {

/// Words, numbers, strings with their quotes, and single marks. They view the text.
using Tokens = std::vector<std::string_view>;
Tokens tokens_of(std::string_view text);

bool is_identifier(std::string_view word);
/// What is between the quotes of a string that has no escapes.
std::optional<std::string_view> plain_text(std::string_view token);
bool can_loop(const Tokens& tokens);
/// Whether there is a // or a %.
bool divides(const Tokens& tokens);
/// Each x of `owner.x` and `owner["x"]`.
Names members_used(const Tokens& tokens, std::string_view owner);
/// The names that `code` uses and does not declare. It must compile, and have these tokens.
Names free_names(lua_State* lua, const std::string& code, const Tokens& tokens);

/// How much of a value code can see. What only ever appears as `x.a` and `x.b` shows no more than those.
struct Usage {
  /// Adds each appearance of `variable`.
  void note(const Tokens& tokens, std::string_view variable);

  std::string key;  ///< In the map around it.
  bool is_whole = false;
  std::vector<Usage> members;
};

/// One of Lua's messages, taken apart.
struct Fault {
  explicit Fault(std::string_view text);

  int line = 0;
  std::string message;
};

/// Pushes the chunk, unless it has a fault.
std::optional<Fault> load(lua_State* lua, const std::string& code);
/// Throws std::invalid_argument, with a hint, unless `code`, which holds the source from its first line,
/// compiles.
void check_syntax(lua_State* lua, const Source& source, const std::string& code);

/// The label, with the line if there are several.
std::string place_name(const Source& source, int line);
std::string unknown_name(const std::string& name, const Names& variables, const Names& library);

}  // namespace gale::lua
