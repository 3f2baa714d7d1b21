// The functions of `string` that could run for hours within one call.
#include <cstring>

#include "machine.hpp"
#include "rehearsal.hpp"

namespace gale::lua {
namespace {

enum class Search : std::uint8_t { first, each, replace };

/// From 0. It may lie past the end.
std::size_t start_of_search(lua_State* lua, std::string_view text) {
  const lua_Integer start = luaL_optinteger(lua, 3, 1);
  return start > 0 ? start - 1 : start == 0 ? 0 : std::max<lua_Integer>(std::ssize(text) + start, 0);
}

template <Search search>
int search_in_time(lua_State* lua) {
  const std::string_view text = text_at(lua, 1);
  std::string_view pattern = text_at(lua, 2);
  const bool is_anchored = search != Search::each && pattern.starts_with('^');
  if (is_anchored) pattern.remove_prefix(1);
  Rehearsal rehearsal(text, pattern, Machine::of(lua).budget());
  if (!rehearsal.is_needed()) return call_replaced(lua);
  if (search == Search::replace) {
    rehearsal.run(0, is_anchored, luaL_optinteger(lua, 4, LUA_MAXINTEGER));
  } else {
    rehearsal.run(start_of_search(lua, text), is_anchored, search == Search::first ? 1 : LUA_MAXINTEGER);
  }
  return call_replaced(lua);
}

/// Lua's search for plain text is quadratic at worst, and memmem is not.
int find_in_time(lua_State* lua) {
  const std::string_view text = text_at(lua, 1);
  const std::string_view wanted = text_at(lua, 2);
  if (lua_toboolean(lua, 4) == 0 && wanted.find_first_of("^$*+?.([%-") != std::string_view::npos)
    return search_in_time<Search::first>(lua);
  const std::size_t from = start_of_search(lua, text);
  const std::size_t found = from <= text.size() ? find_text(text, wanted, from) : std::string_view::npos;
  if (found == std::string_view::npos) {
    lua_pushnil(lua);
    return 1;
  }
  lua_pushinteger(lua, static_cast<lua_Integer>(found) + 1);
  lua_pushinteger(lua, static_cast<lua_Integer>(found) + std::ssize(wanted));
  return 2;
}

/// Repeating nothing takes no memory, so that limit would not stop it.
int repeat_in_time(lua_State* lua) {
  luaL_checkinteger(lua, 2);
  if (!text_at(lua, 1).empty() || (!lua_isnoneornil(lua, 3) && !text_at(lua, 3).empty()))
    return call_replaced(lua);
  lua_settop(lua, 1);
  return 1;
}

}  // namespace

std::size_t find_text(std::string_view text, std::string_view wanted, std::size_t from) {
  const void* found = memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

void bound_string_library(lua_State* lua) {
  set_functions(lua, {{"find", guarded<find_in_time>},
                      {"match", guarded<search_in_time<Search::first>>},
                      {"gmatch", guarded<search_in_time<Search::each>>},
                      {"gsub", guarded<search_in_time<Search::replace>>},
                      {"rep", repeat_in_time}});
}

}  // namespace gale::lua
