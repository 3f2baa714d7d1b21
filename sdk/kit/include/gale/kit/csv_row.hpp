// Splits one CSV row into cells, a line at a time. One thread. Cells are valid until the next call,
// and no longer than the line that they came from.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace gale::kit {

using Cells = std::span<const std::string_view>;

/// Space around a cell is dropped unless it is within the quotes.
class CsvRow {
 public:
  enum class State : std::uint8_t { complete, in_quotes, malformed };

  explicit CsvRow(char separator);
  CsvRow(const CsvRow&) = delete;
  CsvRow& operator=(const CsvRow&) = delete;
  ~CsvRow();

  /// Begins a row with a line and its ending, if it has one.
  State start(std::string_view line, std::string_view ending = {});
  /// Goes on with a row that is `in_quotes`.
  State extend(std::string_view line, std::string_view ending);

  /// Of a complete row.
  [[nodiscard]] Cells cells() const { return cells_; }
  /// How many cells have ended in a row that is `in_quotes`.
  [[nodiscard]] std::size_t cells_so_far() const { return ends_.size(); }

 private:
  void split_unquoted(std::string_view line);
  State start_quoted(std::string_view line, std::string_view ending, unsigned char options);
  bool feed(std::string_view bytes);

  char separator_;
  std::unique_ptr<csv_parser> parser_;
  std::vector<std::string_view> cells_;
  std::string unquoted_;  // the cells of a row with quotes, back to back
  std::vector<std::size_t> ends_;
  int rows_ended_ = 0;
};

/// The number of cells, less the empty ones at the end.
std::size_t used_width(Cells cells);
/// True if a row has this many columns, with at most some empty cells behind them.
inline bool has_columns(Cells cells, std::size_t columns) {
  return cells.size() >= columns && used_width(cells) <= columns;
}

}  // namespace gale::kit
