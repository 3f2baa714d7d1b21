// What code may use of Lua's own library: nothing that reaches outside, keeps state, or sees a metatable.
#include "machine.hpp"

namespace gale::lua {
namespace {

/// Replaces the table on top with a userdata through which it can only be read.
void seal(lua_State* lua) {
  lua_newuserdatauv(lua, 0, 0);
  lua_createtable(lua, 0, 2);
  lua_pushvalue(lua, -3);
  lua_setfield(lua, -2, "__index");
  lua_pushliteral(lua, "read-only library");
  lua_setfield(lua, -2, "__name");
  lua_setmetatable(lua, -2);
  lua_remove(lua, -2);
}

/// As pcall, but code cannot catch its own stop.
int protected_call(lua_State* lua) {
  luaL_checkany(lua, 1);
  const int status = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0);
  Budget& budget = Machine::of(lua).budget();
  if (status == LUA_ERRMEM) budget.note_refusal();
  budget.check_time();
  luaL_checkstack(lua, 1, nullptr);
  lua_pushboolean(lua, static_cast<int>(status == LUA_OK));
  lua_insert(lua, 1);
  return lua_gettop(lua);
}

void add_library(lua_State* lua, const char* name, lua_CFunction open,
                 std::initializer_list<const char*> left_out, void (*bound)(lua_State*) = nullptr) {
  luaL_requiref(lua, name, open, 0);
  for (const char* member : left_out) {
    lua_pushnil(lua);
    lua_setfield(lua, -2, member);
  }
  if (bound != nullptr) bound(lua);
  seal(lua);
  lua_setfield(lua, -2, name);
}

}  // namespace

void set_functions(lua_State* lua, std::initializer_list<luaL_Reg> functions) {
  for (const luaL_Reg& entry : functions) {
    lua_getfield(lua, -1, entry.name);
    lua_pushcclosure(lua, entry.func, 1);
    lua_setfield(lua, -2, entry.name);
  }
}

void push_library(lua_State* lua) {
  lua_newtable(lua);
  luaL_requiref(lua, LUA_GNAME, luaopen_base, 0);
  for (const char* name : {"assert", "error", "ipairs", "select", "tonumber", "tostring", "type"}) {
    lua_getfield(lua, -1, name);
    lua_setfield(lua, -3, name);
  }
  lua_pop(lua, 1);
  set_functions(lua, {{"pcall", guarded<protected_call>}});
  add_library(lua, "string", luaopen_string, {"dump"}, bound_string_library);
  add_library(lua, "table", luaopen_table, {"move"}, bound_table_library);
  add_library(lua, "math", luaopen_math, {"random", "randomseed"});
  add_library(lua, "utf8", luaopen_utf8, {});
  add_collections(lua);
  add_helpers(lua);
  // For what a field of the same name hides.
  lua_pushvalue(lua, -1);
  seal(lua);
  lua_setfield(lua, -2, "lua");
}

bool push_members(lua_State* lua, int index) {
  return luaL_getmetafield(lua, index, "__index") == LUA_TTABLE;
}

}  // namespace gale::lua
