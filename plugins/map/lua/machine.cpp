#include "machine.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <gale/kit/line_splitter.hpp>
#include <gale/kit/spelling.hpp>
#include <gale/kit/utf8.hpp>

#include "source.hpp"

namespace gale::lua {
namespace {

constexpr const char* tuple_type = "tuple";

int check_time(lua_State* lua) {
  Machine::of(lua).budget().check_time();
  return 0;
}

Names keys_of(lua_State* lua, int table) {
  Names keys;
  for (lua_pushnil(lua); lua_next(lua, table) != 0; lua_pop(lua, 1)) keys.emplace_back(text_at(lua, -2));
  std::ranges::sort(keys);
  return keys;
}

bool has(const Names& names, std::string_view name) { return std::ranges::find(names, name) != names.end(); }

lua_State* new_state(Budget& budget) {
  lua_State* lua = lua_newstate(Budget::allocate, &budget);
  if (lua == nullptr) throw std::bad_alloc();
  return lua;
}

}  // namespace

Machine::Machine(Names fields, Limits limits)
    : fields_(std::move(fields)),
      budget_(limits),
      lua_(new_state(budget_), lua_close),
      bridge_(lua(), budget_) {
  *static_cast<Machine**>(lua_getextraspace(lua())) = this;
  push_library(lua());
  lua_newuserdatauv(lua(), 0, 0);
  luaL_newmetatable(lua(), tuple_type);
  set_functions(lua(), {{"__index", guarded<index_tuple>}});
  lua_setmetatable(lua(), -2);
  lua_setfield(lua(), library_slot, "tuple");
  lua_pushcfunction(lua(), note_line);
}

void Machine::define(const char* name, lua_CFunction function, void* context) {
  lua_pushlightuserdata(lua_.get(), context);
  lua_pushcclosure(lua_.get(), function, 1);
  lua_setfield(lua_.get(), library_slot, name);
}

void Machine::resolve(const Source& source, const std::string& code, const Names& earlier) {
  const Tokens tokens = tokens_of(source.text);
  can_loop_ = can_loop_ || can_loop(tokens);
  const Names library = keys_of(lua(), library_slot);
  for (const std::string& name : free_names(lua(), code, tokens)) {
    if (has(earlier, name)) continue;
    if (const std::size_t field = std::ranges::find(fields_, name) - fields_.begin();
        field < fields_.size()) {
      if (std::ranges::count(parameters_, field) == 0) parameters_.push_back(field);
      usages_[field].note(tokens, name);
    } else if (has(library, name)) {
      for (const std::string& member : members_used(tokens, name)) check_member(source, name, member);
      if (!has(constants_, name)) constants_.push_back(name);
    } else {
      Names variables = fields_;
      variables.insert(variables.end(), earlier.begin(), earlier.end());
      throw std::invalid_argument(source.label + ": " + unknown_name(name, variables, library));
    }
  }
}

void Machine::check_member(const Source& source, const std::string& owner, const std::string& member) const {
  const int top = lua_gettop(lua());
  lua_getfield(lua(), library_slot, owner.c_str());
  const bool is_tuple = luaL_testudata(lua(), -1, tuple_type) != nullptr;
  const Names known = is_tuple                  ? fields_
                      : push_members(lua(), -1) ? keys_of(lua(), lua_gettop(lua()))
                                                : Names();
  lua_settop(lua(), top);
  if (has(known, member)) return;
  throw std::invalid_argument(source.label + ": `" + owner + "` has no '" + member + "'" +
                              kit::suggestion(member, known, "it has"));
}

void Machine::compile(std::span<const Piece> body) {
  Names parameters;
  for (const std::size_t field : parameters_) parameters.push_back(fields_[field]);
  std::string code = "local _ENV = nil ";
  for (const std::string& name : constants_)
    absl::StrAppend(&code, "local ", name, " <const> = (...).", name, " ");
  code += "return function(" + absl::StrJoin(parameters, ", ") + ")";
  for (const Piece& piece : body) {
    code += "\n" + piece.before;
    if (piece.source == nullptr) continue;
    places_.push_back({static_cast<int>(std::ranges::count(code, '\n')) + 1, *piece.source});
    code += piece.source->text + "\n" + piece.after;
  }
  if (const auto fault = load(lua(), code + "\nend")) {
    throw std::invalid_argument(place_at(fault->line) + ": " + fault->message);
  }
  lua_pushvalue(lua(), library_slot);
  lua_call(lua(), 1, 1);
  luaL_checkstack(lua(), static_cast<int>(parameters_.size()) + LUA_MINSTACK, nullptr);
  // Counting instructions slows each of them, and code that cannot loop ends by itself.
  const auto hook = [](lua_State* lua, lua_Debug*) { guarded<check_time>(lua); };
  if (can_loop_) lua_sethook(lua(), hook, LUA_MASKCOUNT, 200);
}

int Machine::call(Values row) {
  lua_settop(lua(), function_slot);
  bridge_.forget();
  kept_.clear();
  scratch_.clear();
  // Not every refusal makes Lua collect first, and one row's garbage must not count against the next.
  if (budget_.is_crowded()) lua_gc(lua(), LUA_GCCOLLECT);
  row_ = row;
  failed_line_ = 0;
  lua_pushvalue(lua(), function_slot);
  for (const std::size_t field : parameters_) bridge_.push(row[field], usages_[field]);
  budget_.begin();
  const int status = lua_pcall(lua(), static_cast<int>(parameters_.size()), LUA_MULTRET, handler_slot);
  budget_.end();
  if (status != LUA_OK) [[unlikely]]
    fail(status);
  return lua_gettop(lua()) - function_slot;
}

/// The message handler.
int Machine::note_line(lua_State* lua) {
  lua_Debug frame;
  int& line = of(lua).failed_line_;
  for (int level = 0; line <= 0 && lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "l", &frame);
    line = frame.currentline;
  }
  return 1;
}

void Machine::fail(int status) {
  if (status == LUA_ERRMEM) budget_.note_refusal();
  const std::string cause = budget_.is_overrun()           ? budget_.overrun()
                            : lua_isstring(lua(), -1) != 0 ? Fault(text_at(lua(), -1)).message
                                                           : "error(...) was called without a message";
  // Lua tells no line when memory runs out, and 5.4.4 an earlier one for an integer division by zero.
  const bool is_division = cause == "attempt to divide by zero" || cause.starts_with("attempt to perform 'n");
  Names where;
  if (failed_line_ > 0 && !is_division) where.push_back(place_at(failed_line_));
  for (const Place& place : places_) {
    if (is_division ? divides(tokens_of(place.source.text)) : failed_line_ <= 0)
      where.push_back(place.source.label);
  }
  const std::string shown(kit::leading_part(cause));
  throw Reject(absl::StrJoin(where, " or ") + ": " + (kit::is_utf8(shown) ? shown : absl::CHexEscape(shown)));
}

std::string Machine::place_at(int line) const {
  const auto after =
      std::ranges::upper_bound(places_.begin() + 1, places_.end(), line, {}, &Place::first_line);
  const Place& place = *std::prev(after);
  return place_name(place.source, line - place.first_line + 1);
}

int Machine::index_tuple(lua_State* lua) {
  Machine& machine = of(lua);
  const std::string_view name = text_at(lua, 2);
  const auto field = std::ranges::find(machine.fields_, name);
  if (field == machine.fields_.end()) throw Reject("`tuple` has no '" + std::string(name) + "'");
  machine.bridge_.push(machine.row_[field - machine.fields_.begin()]);
  return 1;
}

std::optional<Value> Machine::tuple_at(int index, Arena& arena) const {
  if (luaL_testudata(lua(), index, tuple_type) == nullptr) return {};
  const std::span<Value> pairs = arena.values(2 * fields_.size());
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    pairs[2 * i] = fields_[i];
    pairs[(2 * i) + 1] = row_[i];
  }
  return Value::map(pairs);
}

}  // namespace gale::lua
