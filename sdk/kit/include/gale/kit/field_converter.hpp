// Gives the values found in a record their declared types. One thread.
#pragma once

#include <gale/kit/record_format.hpp>
#include <gale/kit/times.hpp>
#include <span>
#include <string>
#include <vector>

namespace gale::kit {

class FieldConverter {
 public:
  explicit FieldConverter(const RecordFormat& format);

  /// Says what a source has shown of its decimal mark. The `decimal` option wins over it.
  void assume(Decimal decimal);

  /// Converts `row`, which has a value for each field, in place. Null stays null, and blank text
  /// becomes null unless the field is text. New views are valid until the next call. Throws Reject,
  /// naming the field and the value.
  void convert(std::span<Value> row);

 private:
  struct Column {
    FieldSpec spec;
    std::size_t position;
    TimeParser times;
    std::string spelled;
  };

  Value converted(Column& column, Value value) const;
  [[nodiscard]] Value parsed(Column& column, std::string_view text) const;

  std::vector<Column> typed_;
  bool decimal_given_;
  Decimal decimal_;
};

}  // namespace gale::kit
