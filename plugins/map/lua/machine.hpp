// One Lua state, with one function that is called for each row. One thread.
//
// The function has no globals: fields are its parameters, and the library is in constants around it,
// with tables that cannot be written. So nothing outlives a call.
#pragma once

#include <initializer_list>

#include "bridge.hpp"
#include "helpers.hpp"

namespace gale::lua {

/// Part of the function's body, of which messages name `source`, if there is one, as the place.
struct Piece {
  std::string before;
  const Source* source = nullptr;
  std::string after;
};

class Machine {
 public:
  Machine(Names fields, Limits limits);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  static Machine& of(lua_State* lua) { return **static_cast<Machine**>(lua_getextraspace(lua)); }

  /// Adds to the library. The function finds `context` in its first upvalue.
  void define(const char* name, lua_CFunction function, void* context);
  /// Throws unless each name that `code` does not declare is a field, one of `earlier`, or in the library.
  /// Those of fields and the library will be bound. `code` is the source as statements.
  void resolve(const Source& source, const std::string& code, const Names& earlier);
  void compile(std::span<const Piece> body);

  /// Returns how many results there are.
  int call(Values row);
  [[nodiscard]] bool is_true(int result) const { return lua_toboolean(lua(), first_result + result) != 0; }
  /// Valid until the next call.
  Value result(int result) { return bridge_.read(first_result + result, kept_); }

  [[nodiscard]] lua_State* lua() const { return lua_.get(); }
  [[nodiscard]] const Names& fields() const { return fields_; }
  Bridge& bridge() { return bridge_; }
  Budget& budget() { return budget_; }
  Caches& caches() { return caches_; }
  /// Lasts until the next call.
  Arena& kept() { return kept_; }
  /// Lasts until it is next asked for.
  Arena& scratch() {
    scratch_.clear();
    return scratch_;
  }
  /// The row as a map, if that is the variable `tuple`.
  std::optional<Value> tuple_at(int index, Arena& arena) const;

 private:
  // The bottom of the stack.
  static constexpr int library_slot = 1;
  static constexpr int handler_slot = 2;
  static constexpr int function_slot = 3;
  static constexpr int first_result = 4;

  struct Place {
    int first_line;
    Source source;
  };

  static int note_line(lua_State* lua);
  static int index_tuple(lua_State* lua);
  void check_member(const Source& source, const std::string& owner, const std::string& member) const;
  [[nodiscard]] std::string place_at(int line) const;
  [[noreturn]] void fail(int status);

  Names fields_;
  Budget budget_;
  std::unique_ptr<lua_State, void (*)(lua_State*)> lua_;
  Bridge bridge_;
  Arena kept_{budget_};
  Arena scratch_{budget_};
  Caches caches_;

  std::vector<std::size_t> parameters_;  // fields
  std::vector<Usage> usages_ = std::vector<Usage>(fields_.size());
  Names constants_;
  bool can_loop_ = false;
  std::vector<Place> places_;

  Values row_;
  int failed_line_ = 0;
};

/// Lets a function throw Reject. Lua is built as C++, so its own errors unwind the stack too.
template <lua_CFunction function>
int guarded(lua_State* lua) {
  try {
    return function(lua);
  } catch (const std::exception& problem) {
    return luaL_error(lua, "%s", problem.what());
  }
}

/// Into the table on top. One that replaces a function finds that with `call_replaced`.
void set_functions(lua_State* lua, std::initializer_list<luaL_Reg> functions);
inline int call_replaced(lua_State* lua) { return lua_tocfunction(lua, lua_upvalueindex(1))(lua); }

/// Pushes the table of all that code may use.
void push_library(lua_State* lua);
/// Pushes the table that a library's name stands for, or nothing.
bool push_members(lua_State* lua, int index);

// Parts of the library. Each changes the table on top.
void add_helpers(lua_State* lua);
void add_collections(lua_State* lua);
void bound_table_library(lua_State* lua);
void bound_string_library(lua_State* lua);

}  // namespace gale::lua
