#include "bridge.hpp"

#include <gale/kit/utf8.hpp>

#include "machine.hpp"

namespace gale::lua {
namespace {

constexpr const char* bytes_type = "bytes";
constexpr const char* padded_list_type = "list";

int bytes_size(lua_State* lua) {
  lua_pushinteger(lua, static_cast<lua_Integer>(lua_rawlen(lua, 1)));
  return 1;
}

int bytes_are_equal(lua_State* lua) {
  const Bridge& bridge = Machine::of(lua).bridge();
  lua_pushboolean(lua, static_cast<int>(bridge.bytes_at(1) == bridge.bytes_at(2)));
  return 1;
}

int bytes_to_string(lua_State* lua) {
  push_text(lua, *Machine::of(lua).bridge().bytes_at(1));
  return 1;
}

int padded_list_size(lua_State* lua) {
  lua_pushinteger(lua, *Machine::of(lua).bridge().noted_length(1));
  return 1;
}

}  // namespace

Bridge::Bridge(lua_State* lua, Budget& budget) : lua_(lua), budget_(budget) {
  luaL_newmetatable(lua, bytes_type);
  set_functions(lua, {{"__len", bytes_size}, {"__eq", bytes_are_equal}, {"__tostring", bytes_to_string}});
  luaL_newmetatable(lua, padded_list_type);
  set_functions(lua, {{"__len", padded_list_size}});
  lua_pop(lua, 2);
  lua_newtable(lua);
  notes_ = luaL_ref(lua, LUA_REGISTRYINDEX);
}

void Bridge::push(const Value& value) {
  switch (value.type) {
    case GALE_NULL: lua_pushnil(lua_); break;
    case GALE_BOOL: lua_pushboolean(lua_, static_cast<int>(value.boolean())); break;
    case GALE_INT: lua_pushinteger(lua_, value.integer()); break;
    case GALE_FLOAT: lua_pushnumber(lua_, value.real()); break;
    case GALE_STRING: push_text(lua_, value.text()); break;
    case GALE_BYTES:
      luaL_checkstack(lua_, 2, nullptr);
      value.bytes().copy(static_cast<char*>(lua_newuserdatauv(lua_, value.size, 0)), value.size);
      luaL_setmetatable(lua_, bytes_type);
      break;
    default: push_table(value);
  }
}

void Bridge::push(const Value& value, const Usage& usage) {
  if (usage.is_whole || !value.is(GALE_MAP)) {
    push(value);
    return;
  }
  luaL_checkstack(lua_, 3, nullptr);
  lua_createtable(lua_, 0, static_cast<int>(usage.members.size()));
  const Values pairs = value.items();
  for (const Usage& member : usage.members) {
    for (std::size_t i = pairs.size(); i > 0; i -= 2) {
      if (!pairs[i - 2].is(GALE_STRING) || pairs[i - 2].text() != member.key) continue;
      push(pairs[i - 1], member);
      lua_setfield(lua_, -2, member.key.c_str());
      break;
    }
  }
}

void Bridge::push_table(const Value& value) {
  luaL_checkstack(lua_, 6, nullptr);
  const Values items = value.items();
  const int size = static_cast<int>(value.size);
  if (value.is(GALE_LIST)) {
    lua_createtable(lua_, size, 0);
    for (int i = 0; i < size; ++i) {
      push(items[i]);
      lua_rawseti(lua_, -2, i + 1);
    }
    if (std::ranges::any_of(items, &Value::is_null)) note_length(lua_gettop(lua_), size);
    return;
  }
  lua_createtable(lua_, 0, size);
  for (std::size_t i = 0; i < items.size(); i += 2) {
    if (!is_visible_key(items[i])) continue;
    push(items[i]);
    push(items[i + 1]);
    lua_rawset(lua_, -3);
  }
  note_map(lua_gettop(lua_), value);
}

Value Bridge::read(int index, Arena& arena, std::uint32_t depth) {
  switch (lua_type(lua_, index)) {
    case LUA_TNIL: return {};
    case LUA_TBOOLEAN:
    case LUA_TNUMBER: return view_key(index);
    case LUA_TSTRING:
      if (const std::string_view text = text_at(lua_, index); kit::is_utf8(text)) return arena.copy(text);
      throw Reject("a string is not UTF-8: cut text between characters with utf8.offset, or use bytes(...)");
    case LUA_TTABLE: return read_table(lua_absindex(lua_, index), arena, depth + 1);
    default: break;
  }
  if (const auto bytes = bytes_at(index)) return Value::binary(arena.copy(*bytes));
  if (const auto whole = Machine::of(lua_).tuple_at(index, arena)) return *whole;
  throw Reject(std::string("a tuple cannot hold a ") +
               (lua_isfunction(lua_, index) ? "function" : "library"));
}

Value Bridge::view_key(int index) const {
  switch (lua_type(lua_, index)) {
    case LUA_TBOOLEAN: return lua_toboolean(lua_, index) != 0;
    case LUA_TSTRING: return text_at(lua_, index);
    case LUA_TNUMBER:
      return lua_isinteger(lua_, index) != 0 ? Value(lua_tointeger(lua_, index)) : lua_tonumber(lua_, index);
    default:
      throw Reject(std::string("a key must be a string, number or boolean, not a ") +
                   luaL_typename(lua_, index));
  }
}

std::optional<std::string_view> Bridge::bytes_at(int index) const {
  const void* bytes = luaL_testudata(lua_, index, bytes_type);
  if (bytes == nullptr) return {};
  return std::string_view(static_cast<const char*>(bytes), lua_rawlen(lua_, index));
}

void Bridge::forget() {
  if (!std::exchange(has_notes_, false)) return;
  lua_createtable(lua_, 0, 4);
  lua_rawseti(lua_, LUA_REGISTRYINDEX, notes_);
}

void Bridge::note_map(int table, const Value& original) {
  lua_pushlightuserdata(lua_, const_cast<Value*>(&original));
  set_note(table);
}

void Bridge::note_length(int table, lua_Integer length) {
  lua_pushinteger(lua_, length);
  set_note(table);
  luaL_getmetatable(lua_, padded_list_type);
  lua_setmetatable(lua_, table);
}

const Value* Bridge::noted_map(int table) {
  push_note(table);
  const auto* original = static_cast<const Value*>(lua_touserdata(lua_, -1));
  lua_pop(lua_, 2);
  return original;
}

std::optional<lua_Integer> Bridge::noted_length(int table) {
  const bool is_noted = push_note(table) == LUA_TNUMBER;
  const lua_Integer noted = lua_tointeger(lua_, -1);
  lua_pop(lua_, 2);
  if (!is_noted) return {};
  lua_Integer length = noted;
  for (; lua_rawgeti(lua_, table, length + 1) != LUA_TNIL; ++length) lua_pop(lua_, 1);
  lua_pop(lua_, 1);
  if (length != noted) note_length(table, length);
  return length;
}

/// Pushes the notes, and then the table's.
int Bridge::push_note(int table) {
  lua_rawgeti(lua_, LUA_REGISTRYINDEX, notes_);
  lua_pushvalue(lua_, table);
  return lua_rawget(lua_, -2);
}

/// Pops the note.
void Bridge::set_note(int table) {
  has_notes_ = true;
  lua_rawgeti(lua_, LUA_REGISTRYINDEX, notes_);
  lua_pushvalue(lua_, table);
  lua_pushvalue(lua_, -3);
  lua_rawset(lua_, -3);
  lua_pop(lua_, 2);
}

}  // namespace gale::lua
