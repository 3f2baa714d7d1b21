// Reads a CSV file: its header first, then rows, which quotes may carry over several lines.
#pragma once

#include <gale/kit/csv_row.hpp>
#include <gale/kit/field_converter.hpp>
#include <gale/kit/record_reader.hpp>

#include "csv_header.hpp"

namespace gale::kit {

class CsvReader final : public RecordReader {
 public:
  explicit CsvReader(const RecordFormat& format) : format_(format), converter_(format) {}

  bool next(LineSplitter& lines, Record& record) override;
  Values parse(std::string_view text) override;

 private:
  /// A row whose first line ended within quotes.
  struct OpenRow {
    Record first;
    std::size_t lines = 0;      // after the first
    std::size_t like_rows = 0;  // those with enough separators to be rows themselves
  };

  bool find_header(LineSplitter& lines);
  bool start_row(LineSplitter& lines, Record& record);
  bool continue_row(LineSplitter& lines, Record& record);
  bool give_first_line(LineSplitter& lines, Record& record);
  bool skip_rest_of_row(LineSplitter& lines);

  RecordFormat format_;
  FieldConverter converter_;
  std::vector<std::string> head_;  // the lines in which the header is sought
  std::size_t head_bytes_ = 0;
  CsvHeader header_;
  std::unique_ptr<CsvRow> row_;  // null until the header is found
  bool split_ = false;           // `row_` holds the record that `next` gave
  OpenRow open_;
  enum class Phase : std::uint8_t { between_rows, in_row, in_oversize_row } phase_ = Phase::between_rows;
  std::vector<Value> values_;
  Value whole_;
};

}  // namespace gale::kit
