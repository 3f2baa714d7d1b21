// Reads a table as a list or a map.
#include "bridge.hpp"

namespace gale::lua {
namespace {

bool key_precedes(const Value& a, const Value& b) {
  if (a.type != b.type) return a.type < b.type;
  if (a.is(GALE_STRING)) return a.text() < b.text();
  return a.is(GALE_FLOAT) ? a.real() < b.real() : a.as.integer < b.as.integer;
}

}  // namespace

Value Bridge::read_table(int table, Arena& arena, std::uint32_t depth) {
  if (depth > GALE_MAX_NESTING) {
    throw Reject("a table is nested more than " + std::to_string(GALE_MAX_NESTING) +
                 " deep, or holds itself");
  }
  if (depth > 2) budget_.check_time();
  luaL_checkstack(lua_, 6, nullptr);
  const auto pop_value = [&] {
    const Value value = read(-1, arena, depth);
    lua_pop(lua_, 1);
    return value;
  };
  if (const auto length = length_as_list(table)) {
    const std::span<Value> items = arena.values(*length);
    for (lua_Integer i = 0; i < *length; ++i) {
      lua_rawgeti(lua_, table, i + 1);
      items[i] = pop_value();
    }
    return Value::list(items);
  }
  const std::span<Value> pairs = entries(table, arena);
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    if (!pairs[i + 1].is_null() || (!is_visible_key(pairs[i]) && !pairs[i].is(GALE_FLOAT))) continue;
    push(pairs[i]);
    pairs[i] = read(-1, arena, depth);
    lua_rawget(lua_, table);
    pairs[i + 1] = pop_value();
  }
  return Value::map(pairs);
}

std::optional<lua_Integer> Bridge::length_as_list(int table) {
  if (noted_map(table) != nullptr) return {};
  lua_Integer count = 0;
  lua_Integer last = 0;
  for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1), ++count) {
    const lua_Integer position = lua_isinteger(lua_, -2) != 0 ? lua_tointeger(lua_, -2) : 0;
    if (position < 1) {
      lua_pop(lua_, 2);
      return {};
    }
    last = std::max(last, position);
  }
  const lua_Integer length = noted_length(table).value_or(count);
  if (last > length) {
    throw Reject("a table has gaps between its numbers: make it with list(...) to keep nils, or with map()");
  }
  return length;
}

std::span<Value> Bridge::entries(int table, Arena& arena) {
  std::size_t count = 0;
  for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) ++count;
  const std::span<Value> keys = arena.values(count);
  auto key = keys.begin();
  for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) *key++ = view_key(-2);
  // Lua's own order differs from one process to the next.
  std::ranges::sort(keys, key_precedes);

  const Value* original = noted_map(table);
  const Values old = original != nullptr ? original->items() : Values();
  const std::span<Value> is_placed = arena.values(old.empty() ? 0 : count);
  const std::span<Value> pairs = arena.values(old.size() + (2 * count));
  std::size_t size = 0;
  for (std::size_t i = 0; i < old.size(); i += 2) {
    if (!is_visible_key(old[i])) {
      pairs[size + 1] = old[i + 1];
    } else if (key = std::ranges::lower_bound(keys, old[i], key_precedes);
               key != keys.end() && *key == old[i]) {
      if (!std::exchange(is_placed[key - keys.begin()], true).is_null()) continue;
    } else if (!old[i + 1].is_null()) {
      continue;
    }
    pairs[std::exchange(size, size + 2)] = old[i];
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (old.empty() || is_placed[i].is_null()) pairs[std::exchange(size, size + 2)] = keys[i];
  }
  return pairs.first(size);
}

}  // namespace gale::lua
