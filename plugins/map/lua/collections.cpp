// The functions on tables, made to know of nulls and order, and to end.
#include "machine.hpp"

namespace gale::lua {
namespace {

/// Upvalues: the keys, and how many were visited.
int next_entry(lua_State* lua) {
  const lua_Integer position = lua_tointeger(lua, lua_upvalueindex(2)) + 1;
  lua_pushinteger(lua, position);
  lua_replace(lua, lua_upvalueindex(2));
  if (lua_rawgeti(lua, lua_upvalueindex(1), position) == LUA_TNIL) return 1;
  lua_pushvalue(lua, -1);
  lua_gettable(lua, 1);
  return 2;
}

int next_item(lua_State* lua) {
  const lua_Integer position = luaL_checkinteger(lua, 2);
  if (position >= luaL_len(lua, 1)) return 0;
  lua_pushinteger(lua, position + 1);
  lua_geti(lua, 1, position + 1);
  return 2;
}

int items_in_order(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  if (!Machine::of(lua).bridge().noted_length(1)) return call_replaced(lua);
  lua_pushcfunction(lua, next_item);
  lua_pushvalue(lua, 1);
  lua_pushinteger(lua, 0);
  return 3;
}

int pairs_in_order(lua_State* lua) {
  Machine& machine = Machine::of(lua);
  Arena& arena = machine.scratch();
  const std::optional<Value> tuple = machine.tuple_at(1, arena);
  if (!tuple) luaL_checktype(lua, 1, LUA_TTABLE);
  if (machine.bridge().noted_length(1)) return items_in_order(lua);
  const Values pairs = tuple ? tuple->items() : machine.bridge().entries(1, arena);
  lua_createtable(lua, static_cast<int>(pairs.size() / 2), 0);
  lua_Integer count = 0;
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    if (!Bridge::is_visible_key(pairs[i]) && !pairs[i].is(GALE_FLOAT)) continue;
    machine.bridge().push(pairs[i]);
    lua_rawseti(lua, -2, ++count);
  }
  lua_pushinteger(lua, 0);
  lua_pushcclosure(lua, next_entry, 2);
  lua_pushvalue(lua, 1);
  return 2;
}

int first_entry(lua_State* lua) {
  luaL_argcheck(lua, lua_isnoneornil(lua, 2), 2, "use pairs to go through a table");
  pairs_in_order(lua);
  lua_settop(lua, lua_gettop(lua) - (lua_isinteger(lua, -1) != 0 ? 1 : 0));
  lua_pushinteger(lua, 0);
  lua_call(lua, 2, 2);
  return 2;
}

int make_list(lua_State* lua) {
  const int count = lua_gettop(lua);
  lua_createtable(lua, count, 0);
  bool has_nulls = false;
  for (int i = 1; i <= count; ++i) {
    has_nulls = has_nulls || lua_isnil(lua, i);
    lua_pushvalue(lua, i);
    lua_rawseti(lua, -2, i);
  }
  if (has_nulls) Machine::of(lua).bridge().note_length(count + 1, count);
  return 1;
}

int make_map(lua_State* lua) {
  Machine& machine = Machine::of(lua);
  const int count = lua_gettop(lua);
  if (count % 2 != 0) throw Reject("map takes key, value, key, value, ...");
  const std::span<Value> outline = machine.kept().values(count + 1);
  lua_createtable(lua, 0, count / 2);
  for (int i = 1; i < count; i += 2) {
    outline[i] = machine.bridge().read(i, machine.kept());
    luaL_argexpected(lua, Bridge::is_visible_key(outline[i]), i, "string, integer or boolean");
    if (!lua_isnil(lua, i + 1)) outline[i + 1] = true;
    lua_pushvalue(lua, i);
    lua_pushvalue(lua, i + 1);
    lua_rawset(lua, -3);
  }
  outline.front() = Value::map(outline.subspan(1));
  machine.bridge().note_map(count + 1, outline.front());
  return 1;
}

/// get(value, "a", "b") is value.a.b, or nil where that would fail.
int get_path(lua_State* lua) {
  const int count = lua_gettop(lua);
  luaL_checkany(lua, 1);
  lua_pushvalue(lua, 1);
  for (int i = 2; i <= count; ++i) {
    const bool goes_on = lua_istable(lua, -1);
    lua_pushvalue(lua, i);
    if (goes_on) lua_rawget(lua, -2);
    if (!goes_on) lua_pushnil(lua);
    lua_replace(lua, count + 1);
    lua_settop(lua, count + 1);
  }
  return 1;
}

/// table.insert and table.remove.
template <int change>
int resize(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  Bridge& bridge = Machine::of(lua).bridge();
  // A few far keys can pass for the end of a list, and every place before them would be shifted.
  luaL_argcheck(lua, lua_rawlen(lua, 1) <= GALE_MAX_TUPLE_BYTES, 1, "list is too long");
  const std::optional<lua_Integer> length = bridge.noted_length(1);
  const int results = call_replaced(lua);
  if (length) bridge.note_length(1, std::max<lua_Integer>(*length + change, 0));
  return results;
}

/// Upvalue: the user's comparison, or nil.
int compare_in_time(lua_State* lua) {
  Machine::of(lua).budget().check_time();
  if (lua_isnil(lua, lua_upvalueindex(1))) {
    lua_pushboolean(lua, lua_compare(lua, 1, 2, LUA_OPLT));
  } else {
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, 2, 1);
  }
  return 1;
}

int sort_in_time(lua_State* lua) {
  lua_settop(lua, 2);
  lua_pushcclosure(lua, guarded<compare_in_time>, 1);
  return call_replaced(lua);
}

}  // namespace

void add_collections(lua_State* lua) {
  set_functions(lua, {{"ipairs", items_in_order},
                      {"pairs", guarded<pairs_in_order>},
                      {"next", guarded<first_entry>},
                      {"list", make_list},
                      {"map", guarded<make_map>},
                      {"get", get_path}});
}

void bound_table_library(lua_State* lua) {
  set_functions(lua, {{"insert", resize<1>}, {"remove", resize<-1>}, {"sort", sort_in_time}});
}

}  // namespace gale::lua
