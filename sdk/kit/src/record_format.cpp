#include <algorithm>
#include <array>
#include <gale/kit/json.hpp>
#include <gale/kit/record_format.hpp>
#include <set>
#include <stdexcept>

namespace gale::kit {
namespace {

FieldType type_of(const std::string& field, Value name) {
  constexpr std::array names{"any", "string", "int", "float", "bool", "time"};
  const auto* found = std::ranges::find_if(names, [&](const char* known) { return name == known; });
  if (found == names.end()) {
    throw std::invalid_argument("field '" + field + "' has the unknown type " + to_json(name) +
                                "; the types are string, int, float, bool, time and any");
  }
  return static_cast<FieldType>(found - names.begin());
}

}  // namespace

Syntax syntax_named(std::string_view name) {
  if (name == "lines") return Syntax::lines;
  if (name == "jsonl") return Syntax::jsonl;
  if (name == "csv") return Syntax::csv;
  throw std::invalid_argument("unknown format '" + std::string(name) + "'");
}

std::vector<FieldSpec> parse_fields(Value fields) {
  const bool typed = fields.is(GALE_MAP);
  if ((!typed && !fields.is(GALE_LIST)) || fields.size == 0) {
    throw std::invalid_argument("`fields` must be a list of names, or a map from name to type");
  }
  std::vector<FieldSpec> specs;
  std::set<std::string> seen;
  const Values items = fields.items();
  for (std::size_t i = 0; i < items.size(); i += typed ? 2 : 1) {
    if (!items[i].is(GALE_STRING) && !items[i].is(GALE_INT)) {
      throw std::invalid_argument("`fields` holds " + to_json(items[i]) + " where a name should be");
    }
    const std::string name = items[i].is(GALE_INT) ? to_json(items[i]) : std::string(items[i].text());
    if (!seen.insert(name).second) throw std::invalid_argument("`fields` names '" + name + "' twice");
    specs.push_back({name, typed ? type_of(name, items[i + 1]) : FieldType::any});
  }
  return specs;
}

void RecordFormat::describe(Description& description) {
  description.option<std::string>("format", "lines", "How records are written.")
      .choices({"lines", "jsonl", "csv"});
  describe_fields(description, "the whole record in `value`, or a line in `line`");
}

void RecordFormat::describe_fields(Description& description, const std::string& by_default) {
  description.optional<Data>("fields",
                             "A list of names, or a map from name to string, int, float, bool, time or any. "
                             "Default: " +
                                 by_default + ".");
  description.optional<std::string>(
      "time_format",
      "How `time` fields are written, as for strptime. Default: ISO 8601, log dates or epoch ms.");
  description
      .optional<std::string>("decimal", "The decimal mark, for numbers such as 1,234 that could have either.")
      .choices({".", ","});
}

RecordFormat RecordFormat::of(const Context& context) {
  return of(context, syntax_named(context.option<std::string>("format")));
}

RecordFormat RecordFormat::of(const Context& context, Syntax syntax) {
  RecordFormat format{syntax};
  if (context.has("fields")) format.fields = parse_fields(context.option<Data>("fields"));
  if (context.has("time_format")) format.time_format = context.option<std::string>("time_format");
  if (context.has("decimal")) {
    format.decimal = context.option<std::string>("decimal") == "," ? Decimal::comma : Decimal::point;
  }
  if (format.syntax == Syntax::lines && format.fields.size() > 1) {
    throw std::invalid_argument(
        "a line is one field, but `fields` names several: set `format` to csv or jsonl");
  }
  return format;
}

Names RecordFormat::names() const {
  if (fields.empty()) return {syntax == Syntax::lines ? "line" : "value"};
  Names all;
  for (const FieldSpec& field : fields) all.push_back(field.name);
  return all;
}

}  // namespace gale::kit
