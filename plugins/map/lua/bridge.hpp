// Carries values into Lua and back, so that they return as they came. One thread.
//
// Null is nil everywhere, and bytes are a userdata. Lists and maps are tables, and what a table cannot
// tell is noted beside it until `forget`: a map's order and null entries, and the length of a list
// that holds nulls.
#pragma once

#include <lua.hpp>

#include "budget.hpp"
#include "source.hpp"

namespace gale::lua {

class Bridge {
 public:
  Bridge(lua_State* lua, Budget& budget);

  /// A map must stay where it is until `forget`.
  void push(const Value& value);
  /// Leaves out what the code cannot see of a map.
  void push(const Value& value, const Usage& usage);
  /// Copies into the arena. Throws Reject on what no tuple can hold.
  Value read(int index, Arena& arena, std::uint32_t depth = 0);
  void forget();

  /// Key, value, key, ...: those of the map that the table came from, then the others sorted. A value is
  /// null unless Lua cannot see its key.
  std::span<Value> entries(int table, Arena& arena);
  static bool is_visible_key(const Value& key) {
    return key.is(GALE_STRING) || key.is(GALE_INT) || key.is(GALE_BOOL);
  }
  /// Of a string, number or boolean, for as long as Lua keeps it.
  [[nodiscard]] Value view_key(int index) const;
  /// Nothing if it is not bytes.
  [[nodiscard]] std::optional<std::string_view> bytes_at(int index) const;

  void note_map(int table, const Value& original);
  void note_length(int table, lua_Integer length);
  /// Counts what was appended since it was noted. Nothing unless the list was made with nulls.
  std::optional<lua_Integer> noted_length(int table);

 private:
  void push_table(const Value& value);
  Value read_table(int table, Arena& arena, std::uint32_t depth);
  std::optional<lua_Integer> length_as_list(int table);
  const Value* noted_map(int table);
  int push_note(int table);
  void set_note(int table);

  lua_State* lua_;
  Budget& budget_;
  int notes_;  // in the registry
  bool has_notes_ = false;
};

inline std::string_view text_at(lua_State* lua, int index) {
  std::size_t size = 0;
  const char* text = luaL_checklstring(lua, index, &size);
  return {text, size};
}

inline void push_text(lua_State* lua, std::string_view text) {
  lua_pushlstring(lua, text.data(), text.size());
}

}  // namespace gale::lua
