// The options that say how text becomes tuples: `format`, `fields`, `time_format` and `decimal`.
// A RecordFormat is plain data.
#pragma once

#include <cstdint>
#include <gale/context.hpp>
#include <gale/kit/numbers.hpp>
#include <optional>
#include <string>
#include <vector>

namespace gale::kit {

enum class Syntax : std::uint8_t { lines, jsonl, csv };
enum class FieldType : std::uint8_t { any, string, integer, real, boolean, time };

/// Throws on any name but `lines`, `jsonl` and `csv`.
Syntax syntax_named(std::string_view name);

struct FieldSpec {
  std::string name;
  FieldType type = FieldType::any;
};

/// Reads a list of names, or a map from name to type. Throws on anything else.
std::vector<FieldSpec> parse_fields(Value fields);

struct RecordFormat {
  static void describe(Description& description);
  /// Throws if the options do not fit together.
  static RecordFormat of(const Context& context);

  // The same without `format`, for a plugin that has formats of its own.
  static void describe_fields(Description& description, const std::string& by_default);
  static RecordFormat of(const Context& context, Syntax syntax);

  /// The fields of the tuples.
  [[nodiscard]] Names names() const;

  Syntax syntax = Syntax::lines;
  std::vector<FieldSpec> fields;  ///< Empty for the whole record in one field.
  std::string time_format;
  std::optional<Decimal> decimal;
};

}  // namespace gale::kit
