#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <gale/kit/field_converter.hpp>
#include <gale/kit/json.hpp>
#include <gale/kit/line_splitter.hpp>

namespace gale::kit {
namespace {

bool parse_boolean(std::string_view text) {
  bool truth = false;
  if (!absl::SimpleAtob({text.data(), text.size()}, &truth)) throw Reject("is not true or false");
  return truth;
}

std::string excerpt(Value value) {
  constexpr std::size_t limit = 60;
  const std::string whole = to_json(value);
  return std::string(leading_part(whole, limit)) + (whole.size() > limit ? "..." : "");
}

}  // namespace

FieldConverter::FieldConverter(const RecordFormat& format)
    : decimal_given_(format.decimal.has_value()), decimal_(format.decimal.value_or(Decimal::likely_point)) {
  for (std::size_t i = 0; i < format.fields.size(); ++i) {
    if (format.fields[i].type == FieldType::any) continue;
    typed_.push_back({format.fields[i], i, TimeParser(format.time_format)});
  }
}

void FieldConverter::assume(Decimal decimal) {
  if (!decimal_given_) decimal_ = decimal;
}

void FieldConverter::convert(std::span<Value> row) {
  for (Column& column : typed_) {
    Value& value = row[column.position];
    try {
      value = converted(column, value);
    } catch (const Reject& problem) {
      throw Reject("field '" + column.spec.name + "': " + excerpt(value) + " " + problem.what());
    }
  }
}

Value FieldConverter::converted(Column& column, Value value) const {
  const FieldType type = column.spec.type;
  if (value.is(GALE_STRING)) return type == FieldType::string ? value : parsed(column, value.text());
  if (value.is_null() || (type == FieldType::boolean && value.is(GALE_BOOL))) return value;
  if (type == FieldType::real && (value.is(GALE_FLOAT) || value.is(GALE_INT))) return value.real();
  const bool wants_integer =
      type == FieldType::integer || (type == FieldType::time && !column.times.has_format());
  if (wants_integer && value.is(GALE_INT)) return value;

  column.spelled.clear();
  append_json(column.spelled, value);
  if (type == FieldType::string) return column.spelled;
  return wants_integer ? Value(parse_integer(column.spelled, Decimal::point))
                       : parsed(column, column.spelled);
}

Value FieldConverter::parsed(Column& column, std::string_view text) const {
  while (!text.empty() && absl::ascii_isspace(text.front())) text.remove_prefix(1);
  while (!text.empty() && absl::ascii_isspace(text.back())) text.remove_suffix(1);
  if (text.empty()) return {};
  switch (column.spec.type) {
    case FieldType::integer: return parse_integer(text, decimal_);
    case FieldType::real: return parse_real(text, decimal_);
    case FieldType::boolean: return parse_boolean(text);
    default: return column.times.parse(text);
  }
}

}  // namespace gale::kit
