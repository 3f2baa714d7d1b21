#include <csv.h>

#include <gale/kit/csv_row.hpp>

namespace gale::kit {
namespace {

std::string_view unpadded(std::string_view cell) {
  while (!cell.empty() && (cell.front() == ' ' || cell.front() == '\t')) cell.remove_prefix(1);
  while (!cell.empty() && (cell.back() == ' ' || cell.back() == '\t' || cell.back() == '\r'))
    cell.remove_suffix(1);
  return cell;
}

}  // namespace

CsvRow::CsvRow(char separator) : separator_(separator), parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), separator);
  // libcsv grows a cell by this much at a time.
  csv_set_blk_size(parser_.get(), std::size_t{64} << 10U);
  if (separator == '\t') csv_set_space_func(parser_.get(), [](unsigned char c) { return c == ' ' ? 1 : 0; });
}

CsvRow::~CsvRow() { csv_free(parser_.get()); }

CsvRow::State CsvRow::start(std::string_view line, std::string_view ending) {
  if (line.find('"') == std::string_view::npos) {
    split_unquoted(line);
    return State::complete;
  }
  const State state = start_quoted(line, ending, CSV_STRICT);
  if (state != State::malformed) return state;
  // A stray quote, as in 5" disk, is text, but such a row may not run on into the next line.
  return start_quoted(line, ending, 0) == State::complete ? State::complete : State::malformed;
}

/// Most rows have no quotes, and their cells need no copy.
void CsvRow::split_unquoted(std::string_view line) {
  cells_.clear();
  for (std::size_t stop = 0; stop != std::string_view::npos; line.remove_prefix(stop + 1)) {
    stop = line.find(separator_);
    cells_.push_back(unpadded(line.substr(0, stop)));
  }
}

CsvRow::State CsvRow::start_quoted(std::string_view line, std::string_view ending, unsigned char options) {
  csv_fini(parser_.get(), nullptr, nullptr, nullptr);
  csv_set_opts(parser_.get(), options);
  unquoted_.clear();
  ends_.clear();
  rows_ended_ = 0;
  return extend(line, ending);
}

CsvRow::State CsvRow::extend(std::string_view line, std::string_view ending) {
  if (!feed(line) || !feed(ending.empty() ? "\n" : ending) || rows_ended_ > 1) return State::malformed;
  if (rows_ended_ == 0) return State::in_quotes;
  cells_.clear();
  std::size_t begin = 0;
  for (const std::size_t end : ends_) {
    cells_.emplace_back(unquoted_.data() + begin, end - begin);
    begin = end;
  }
  return State::complete;
}

bool CsvRow::feed(std::string_view bytes) {
  const auto on_cell = [](void* cell, std::size_t size, void* self) {
    auto& row = *static_cast<CsvRow*>(self);
    row.ends_.push_back(row.unquoted_.append(static_cast<const char*>(cell), size).size());
  };
  const auto on_row = [](int /*terminator*/, void* self) { ++static_cast<CsvRow*>(self)->rows_ended_; };
  return csv_parse(parser_.get(), bytes.data(), bytes.size(), on_cell, on_row, this) == bytes.size();
}

std::size_t used_width(Cells cells) {
  while (!cells.empty() && cells.back().empty()) cells = cells.first(cells.size() - 1);
  return cells.size();
}

}  // namespace gale::kit
