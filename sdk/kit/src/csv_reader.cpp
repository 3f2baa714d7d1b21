#include "csv_reader.hpp"

#include <algorithm>

namespace gale::kit {
namespace {

constexpr std::size_t max_head_lines = 100;
constexpr std::size_t max_head_bytes = std::size_t{1} << 20U;

}  // namespace

bool CsvReader::next(LineSplitter& lines, Record& record) {
  if (!row_ && !find_header(lines)) return false;
  if (phase_ == Phase::in_oversize_row && !skip_rest_of_row(lines)) return false;
  if (phase_ == Phase::in_row) return continue_row(lines, record);
  return lines.next(record) && start_row(lines, record);
}

bool CsvReader::find_header(LineSplitter& lines) {
  const auto full = [&] { return head_.size() >= max_head_lines || head_bytes_ > max_head_bytes; };
  Record line;
  while (!full() && lines.next(line)) {
    if (head_.empty()) lines.hold(line);
    head_.emplace_back(line.text);
    head_bytes_ += line.flaw == Flaw::too_large ? max_record_bytes : line.text.size();
  }
  if (!full() && lines.flow() == LineSplitter::Flow::flowing) return false;
  auto found = find_csv_header(head_, format_, full() || lines.flow() == LineSplitter::Flow::ended);
  if (!found) {
    if (full()) throw Fatal("there is no header row in the first " + std::to_string(head_.size()) + " lines");
    return false;
  }
  header_ = std::move(*found);
  head_ = {};
  lines.rewind();
  for (std::size_t i = 0; i < header_.end; ++i) lines.next(line);
  row_ = std::make_unique<CsvRow>(header_.separator);
  converter_.assume(header_.decimal);
  values_.resize(format_.fields.empty() ? header_.names.size() * 2 : format_.fields.size());
  return true;
}

bool CsvReader::start_row(LineSplitter& lines, Record& record) {
  split_ = record.flaw != Flaw::too_large && record.text.find('"') != std::string_view::npos;
  if (!split_) return true;
  const CsvRow::State state = row_->start(record.text, record.ending);
  if (state == CsvRow::State::malformed) record.flaw = Flaw::bad_quotes;
  if (state != CsvRow::State::in_quotes) return true;
  lines.hold(record);
  open_ = {record};
  phase_ = Phase::in_row;
  return continue_row(lines, record);
}

bool CsvReader::continue_row(LineSplitter& lines, Record& record) {
  const std::size_t columns = header_.names.size();
  for (Record line; lines.next(line);) {
    if (line.flaw == Flaw::too_large) return give_first_line(lines, record);
    const CsvRow::State state = row_->extend(line.text, line.ending);
    const bool complete = state == CsvRow::State::complete;
    if (state == CsvRow::State::malformed || (!complete && row_->cells_so_far() >= columns)) {
      return give_first_line(lines, record);
    }
    if (line.flaw != Flaw::none) open_.first.flaw = line.flaw;
    ++open_.lines;
    if (std::cmp_greater_equal(std::ranges::count(line.text, header_.separator) + 1, columns))
      ++open_.like_rows;
    const std::string_view text = lines.held_through(line);
    const bool too_large = text.size() > max_record_bytes;
    if (!complete && !too_large) continue;

    const bool swallowed_rows = open_.like_rows * 2 > open_.lines;
    if (swallowed_rows && (!complete || !has_columns(row_->cells(), columns)))
      return give_first_line(lines, record);
    record = {too_large ? leading_part(text) : text, line.ending, open_.first.offset, open_.first.line,
              too_large ? Flaw::too_large : open_.first.flaw};
    lines.release();
    phase_ = complete ? Phase::between_rows : Phase::in_oversize_row;
    return true;
  }
  return lines.flow() == LineSplitter::Flow::ended && give_first_line(lines, record);
}

/// The open quote was a mistake: it spoils its own line, and those after it are read again.
bool CsvReader::give_first_line(LineSplitter& lines, Record& record) {
  lines.rewind();
  lines.next(record);
  record.flaw = Flaw::bad_quotes;
  phase_ = Phase::between_rows;
  return true;
}

bool CsvReader::skip_rest_of_row(LineSplitter& lines) {
  for (Record line; lines.next(line);) {
    row_->start("\"");  // within quotes again, with nothing kept
    if (line.flaw == Flaw::too_large || row_->extend(line.text, line.ending) != CsvRow::State::in_quotes) {
      phase_ = Phase::between_rows;
      return true;
    }
  }
  return false;
}

Values CsvReader::parse(std::string_view text) {
  if (!split_) row_->start(text);
  const Cells cells = row_->cells();
  if (used_width(cells) == 0) return {};
  if (!has_columns(cells, header_.names.size())) {
    throw Reject("the header has " + std::to_string(header_.names.size()) + " columns, but this row has " +
                 std::to_string(cells.size()));
  }
  if (format_.fields.empty()) {
    for (std::size_t i = 0; i < header_.names.size(); ++i) {
      values_[2 * i] = header_.names[i];
      values_[(2 * i) + 1] = cells[i];
    }
    whole_ = Value::map(values_);
    return {&whole_, 1};
  }
  for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = cells[header_.columns[i]];
  converter_.convert(values_);
  return values_;
}

}  // namespace gale::kit
