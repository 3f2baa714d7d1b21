// Finds the header and the separator among the first lines of a CSV file.
#pragma once

#include <gale/kit/record_format.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gale::kit {

struct CsvHeader {
  char separator = ',';
  std::size_t end = 0;               ///< The number of lines up to the header's last.
  Names names;                       ///< Of all columns; distinct, and none empty.
  std::vector<std::size_t> columns;  ///< Where each declared field is.
  Decimal decimal = Decimal::likely_point;
};

/// With declared `fields`, the header is the first row that holds them all. Without, it is the row
/// whose columns most later rows have. Returns nothing if the lines are all blank, or if they do
/// not tell and are not `final`. Throws Fatal, with the cause, if there is no header.
std::optional<CsvHeader> find_csv_header(std::span<const std::string> lines, const RecordFormat& format,
                                         bool final);

}  // namespace gale::kit
