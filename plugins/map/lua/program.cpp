#include "program.hpp"

#include <absl/strings/str_join.h>

#include <gale/kit/spelling.hpp>

#include "machine.hpp"
#include "source.hpp"

namespace gale::lua {
namespace {

void resolve(Machine& machine, const Source& source, const std::string& code, const Names& earlier) {
  check_syntax(machine.lua(), source, code);
  try {
    machine.resolve(source, code, earlier);
  } catch (const Reject& problem) {
    throw std::invalid_argument(source.label + ": " + problem.what());
  }
}

void resolve_expression(Machine& machine, const Source& source, const Names& earlier) {
  if (tokens_of(source.text).empty()) throw std::invalid_argument(source.label + ": the expression is empty");
  // Only one whole expression compiles both with and without brackets.
  check_syntax(machine.lua(), source, "return " + source.text);
  resolve(machine, source, "return (" + source.text + "\n)", earlier);
}

/// The field that a source only names, unless Lua needs its result for a later one.
std::optional<std::size_t> copied_field(const Names& fields, const Names& earlier,
                                        std::span<const Source> rest) {
  const Source& source = rest.front();
  const auto needs_it = [&](const Source& later) {
    return std::ranges::count(tokens_of(later.text), source.name) > 0;
  };
  const auto field = std::ranges::find(fields, source.text);
  if (field == fields.end() || !is_identifier(*field) || std::ranges::count(earlier, *field) > 0 ||
      std::ranges::any_of(rest.subspan(1), needs_it)) {
    return {};
  }
  return field - fields.begin();
}

}  // namespace

Expressions::Expressions(const Names& fields, const std::optional<Source>& condition,
                         std::span<const Source> sources, Limits limits)
    : machine_(std::make_unique<Machine>(fields, limits)), results_(sources.size()) {
  std::vector<Piece> body;
  if (condition) {
    resolve_expression(*machine_, *condition, {});
    body.push_back({"if not (", &*condition, ") then return false end"});
  }
  Names earlier;
  Names returned{"true"};
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Source& source = sources[i];
    labels_.push_back(source.label);
    if (copied_fields_.emplace_back(copied_field(fields, earlier, sources.subspan(i)))) continue;
    resolve_expression(*machine_, source, earlier);
    const bool is_named = is_identifier(source.name);
    returned.push_back(is_named ? source.name : "gale_result_" + std::to_string(i));
    body.push_back({"local " + returned.back() + " = (", &source, ")"});
    if (!source.name.empty()) earlier.push_back(source.name);
  }
  has_code_ = !body.empty();
  body.push_back({"return " + absl::StrJoin(returned, ", ")});
  machine_->compile(body);
}

Expressions::~Expressions() = default;

std::optional<Values> Expressions::evaluate(Values row) {
  if (has_code_) {
    machine_->call(row);
    if (!machine_->is_true(0)) return {};
  }
  std::size_t i = 0;
  try {
    for (int result = 1; i < results_.size(); ++i) {
      results_[i] = copied_fields_[i] ? row[*copied_fields_[i]] : machine_->result(result++);
    }
  } catch (const Reject& problem) {
    throw Reject(labels_[i] + ": " + problem.what());
  }
  return results_;
}

Script::Script(const Names& fields, const Source& source, std::vector<Stream> streams, Limits limits)
    : machine_(std::make_unique<Machine>(fields, limits)),
      label_(source.label),
      streams_(std::move(streams)) {
  machine_->define("emit", guarded<emit<false>>, this);
  machine_->define("emit_to", guarded<emit<true>>, this);
  resolve(*machine_, source, source.text, {});
  const Tokens tokens = tokens_of(source.text);
  for (std::size_t i = 0; i + 3 < tokens.size(); ++i) {
    const auto name = plain_text(tokens[i + 2]);
    const bool is_whole_argument = tokens[i + 1] == "(" && tokens[i + 3] == ",";
    if (tokens[i] == "emit_to" && is_whole_argument && name && !index_of(*name))
      throw std::invalid_argument(label_ + ": " + undeclared(*name));
  }
  const Piece body{"", &source, ""};
  machine_->compile({&body, 1});
}

Script::~Script() = default;

std::span<const Script::Emission> Script::run(Values row) {
  emissions_.clear();
  if (machine_->call(row) > 0)
    throw Reject(label_ + ": it returned a value, but only emit(...) makes a tuple");
  return emissions_;
}

template <bool names_stream>
int Script::emit(lua_State* lua) {
  auto& script = *static_cast<Script*>(lua_touserdata(lua, lua_upvalueindex(1)));
  script.add_emission(names_stream ? text_at(lua, 1) : "default", names_stream ? 2 : 1);
  return 0;
}

void Script::add_emission(std::string_view stream, int first_argument) {
  const std::optional<std::size_t> index = index_of(stream);
  if (!index) throw Reject(undeclared(stream));
  const Names& fields = streams_[*index].fields;
  const int count = lua_gettop(machine_->lua()) - first_argument + 1;
  if (std::cmp_not_equal(count, fields.size())) {
    throw Reject("stream '" + std::string(stream) + "' takes a value for each of (" +
                 absl::StrJoin(fields, ", ") + "), but got " + std::to_string(count));
  }
  // The two more stand for the emission itself, so that it counts against the limit on memory.
  const std::span<Value> values = machine_->kept().values(count + 2).first(count);
  for (int i = 0; i < count; ++i) values[i] = machine_->bridge().read(first_argument + i, machine_->kept());
  emissions_.push_back({*index, values});
}

std::optional<std::size_t> Script::index_of(std::string_view stream) const {
  const auto found = std::ranges::find(streams_, stream, &Stream::name);
  if (found == streams_.end()) return {};
  return found - streams_.begin();
}

std::string Script::undeclared(std::string_view stream) const {
  if (stream == "default") return "emit needs `fields`, which declares the default stream";
  Names names;
  for (const Stream& declared : streams_) names.push_back(declared.name);
  return "stream '" + std::string(stream) + "' is not in `streams`" +
         kit::suggestion(stream, names, "the streams are");
}

}  // namespace gale::lua
