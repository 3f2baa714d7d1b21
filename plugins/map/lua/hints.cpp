// Messages for people who know another language better than Lua.
#include <absl/strings/str_join.h>

#include <gale/kit/spelling.hpp>
#include <map>

#include "source.hpp"

namespace gale::lua {
namespace {

std::string syntax_hint(const Tokens& tokens, const Fault& fault) {
  static const std::vector<std::pair<Tokens, const char*>> habits{
      {{"!", "="}, "write ~= for !="},
      {{"<", ">"}, "write ~= for <>"},
      {{"&", "&"}, "write `and` for &&"},
      {{"|", "|"}, "write `or` for ||, or .. to join text"},
      {{"=", "=", "="}, "write == for ==="},
      {{"+", "="}, "write a = a + b for a += b"},
      {{"?"}, "write `test and a or b` for `test ? a : b`"},
      {{"AND"}, "write `and` in lower case"},
      {{"OR"}, "write `or` in lower case"},
      {{"`"}, R"(write tuple["a b"] for a field with an unusual name)"}};
  Names hints;
  for (const auto& [marks, hint] : habits) {
    if (!std::ranges::search(tokens, marks).empty()) hints.emplace_back(hint);
  }
  if (hints.empty() && fault.message.ends_with("near '!'")) return "; write `not` for !";
  if (hints.empty() && fault.message.ends_with("near '='")) return "; write == to compare";
  return hints.empty() ? "" : "; " + absl::StrJoin(hints, ", and ");
}

std::string as_code(const std::string& variable) {
  return is_identifier(variable) ? variable : "tuple[\"" + variable + "\"]";
}

}  // namespace

void check_syntax(lua_State* lua, const Source& source, const std::string& code) {
  const std::optional<Fault> fault = load(lua, code);
  if (!fault) {
    lua_pop(lua, 1);
    return;
  }
  throw std::invalid_argument(place_name(source, fault->line) + ": " + fault->message +
                              syntax_hint(tokens_of(source.text), *fault));
}

std::string place_name(const Source& source, int line) {
  const bool has_lines = source.text.find('\n') < source.text.find_last_not_of('\n');
  return has_lines && line > 0 ? source.label + ", line " + std::to_string(line) : source.label;
}

std::string unknown_name(const std::string& name, const Names& variables, const Names& library) {
  static const std::map<std::string_view, const char*> hints{
      {"null", "write nil"},
      {"NULL", "write nil"},
      {"None", "write nil"},
      {"True", "write true"},
      {"False", "write false"},
      {"json", "use json_decode and json_encode"},
      {"os", "there is no os, but there are now, parse_time and format_time"},
      {"io", "code cannot reach files"},
      {"require", "code cannot load other code"},
      {"load", "code cannot load other code"},
      {"print", "to see a value, emit it"},
      {"emit", "only a script emits"}};
  const std::string unknown = "unknown name '" + name + "'; ";
  if (const auto hint = hints.find(name); hint != hints.end()) return unknown + hint->second;
  // In user-agent, Lua sees a subtraction.
  const auto is_cut_short = [&](const std::string& variable) {
    return !is_identifier(variable) && std::ranges::count(tokens_of(variable), name) > 0;
  };
  const auto whole = std::ranges::find_if(variables, is_cut_short);
  auto meant = whole != variables.end() ? *whole : kit::nearest(name, variables);
  if (!meant) meant = kit::nearest(name, library);
  if (meant) return unknown + "did you mean '" + as_code(*meant) + "'?";
  return unknown + "the fields are " + absl::StrJoin(variables, ", ") +
         ". Text needs quotes of its own, as in \"'" + name + "'\", and a new variable needs `local`";
}

}  // namespace gale::lua
