#include "csv_header.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <filesystem>
#include <gale/kit/csv_row.hpp>
#include <gale/kit/line_splitter.hpp>
#include <gale/kit/spreadsheet.hpp>
#include <gale/kit/utf8.hpp>
#include <locale>
#include <map>
#include <set>
#include <tuple>

namespace gale::kit {
namespace {

/// A row that is not empty, as one separator splits it.
struct Row {
  char separator;
  std::size_t begin;  // lines, from 0
  std::size_t end;
  Names cells;
  std::size_t width;  // without empty cells at the end
};
using Rows = std::vector<Row>;

Rows split_rows(std::span<const std::string> lines, char separator) {
  Rows rows;
  CsvRow row(separator);
  for (std::size_t begin = 0; begin < lines.size(); ++begin) {
    std::size_t end = begin + 1;
    CsvRow::State state = row.start(lines[begin]);
    while (state == CsvRow::State::in_quotes && end < lines.size()) state = row.extend(lines[end++], {});
    if (state != CsvRow::State::complete || used_width(row.cells()) == 0) continue;
    rows.push_back(
        {separator, begin, end, {row.cells().begin(), row.cells().end()}, used_width(row.cells())});
    begin = end - 1;
  }
  return rows;
}

/// A name without its letter case, padding and the marks between its words.
std::u32string folded(std::string_view name) {
  static const std::locale unicode("C.UTF-8");
  if (!is_utf8(name)) return {};
  std::u32string letters = std::filesystem::path(std::u8string(name.begin(), name.end())).u32string();
  std::erase_if(letters, [](char32_t c) { return c <= U' ' || c == U'\u00A0' || c == U'_' || c == U'-'; });
  for (char32_t& letter : letters) letter = std::tolower(static_cast<wchar_t>(letter), unicode);
  return letters;
}

/// For each field, the columns that could be it. One that is spelled exactly so wins.
std::vector<std::vector<std::size_t>> match(const Row& row, std::span<const FieldSpec> fields) {
  std::map<std::u32string, std::vector<std::size_t>> by_name;
  for (std::size_t i = 0; i < row.width; ++i) {
    if (!row.cells[i].empty()) by_name[folded(row.cells[i])].push_back(i);
  }
  std::vector<std::vector<std::size_t>> matches;
  for (const FieldSpec& field : fields) {
    std::vector<std::size_t>& columns = matches.emplace_back(by_name[folded(field.name)]);
    const auto differs = [&](std::size_t column) { return row.cells[column] != field.name; };
    if (!std::ranges::all_of(columns, differs)) std::erase_if(columns, differs);
  }
  return matches;
}

std::string line_of(const Row& row) { return "line " + std::to_string(row.begin + 1); }

std::string listed(const Names& names) {
  return "'" + std::string(leading_part(absl::StrJoin(names, "', '"), 200)) + "'";
}

CsvHeader header_of(const Row& row) {
  CsvHeader header{row.separator, row.end};
  std::set<std::string> taken;
  for (std::size_t i = 0; i < row.width; ++i) {
    std::string name = row.cells[i].empty() ? "column_" + std::to_string(i + 1) : row.cells[i];
    while (!taken.insert(name).second) name += "_" + std::to_string(i + 1);
    header.names.push_back(std::move(name));
  }
  return header;
}

/// The cells below the header in the column of one field, unless they are empty.
Names samples_of(const Rows& rows, const CsvHeader& header, std::size_t field) {
  const std::size_t column = header.columns[field];
  Names cells;
  for (const Row& row : rows) {
    if (row.separator != header.separator || row.begin < header.end || column >= row.width) continue;
    if (!row.cells[column].empty()) cells.push_back(row.cells[column]);
  }
  return cells;
}

void refuse_day_numbers(const Rows& rows, const CsvHeader& header, const RecordFormat& format) {
  for (std::size_t i = 0; i < format.fields.size(); ++i) {
    if (format.fields[i].type != FieldType::time || !format.time_format.empty()) continue;
    const Names cells = samples_of(rows, header, i);
    if (cells.empty() || !std::ranges::all_of(cells, is_day_number)) continue;
    throw Fatal("column '" + format.fields[i].name + "' holds numbers such as " + cells.front() +
                ", which look like a spreadsheet's day numbers: save them as dates, or if they are epoch "
                "milliseconds, declare the field as int");
  }
}

Decimal decimal_of(const Rows& rows, const CsvHeader& header, std::span<const FieldSpec> fields) {
  std::set<Decimal> shown;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].type != FieldType::real && fields[i].type != FieldType::integer) continue;
    for (const std::string& cell : samples_of(rows, header, i)) {
      if (const auto decimal = decimal_shown_by(cell)) shown.insert(*decimal);
    }
  }
  if (shown.size() == 1) return *shown.begin();
  // Spreadsheets use semicolons where the comma is the decimal mark.
  return shown.empty() && header.separator != ';' ? Decimal::likely_point : Decimal::unknown;
}

std::optional<CsvHeader> find_declared(const Rows& rows, std::span<const FieldSpec> fields, bool final) {
  const Row* closest = &rows.front();
  Names least_missing;
  for (const Row& row : rows) {
    const auto matches = match(row, fields);
    Names missing;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (matches[i].empty()) missing.push_back(fields[i].name);
    }
    if (missing.empty()) {
      CsvHeader header = header_of(row);
      for (std::size_t i = 0; i < fields.size(); ++i) {
        if (matches[i].size() > 1) {
          throw Fatal("the header on " + line_of(row) + " has several columns named '" + fields[i].name +
                      "'");
        }
        header.columns.push_back(matches[i].front());
      }
      return header;
    }
    if (least_missing.empty() || missing.size() < least_missing.size()) {
      closest = &row;
      least_missing = std::move(missing);
    }
  }
  if (!final) return {};
  const bool readable = std::ranges::all_of(closest->cells, is_utf8);
  throw Fatal("no header row holds all of `fields`: " + line_of(*closest) + " lacks " +
              listed(least_missing) +
              (readable ? " (it has " + listed(closest->cells) + ")"
                        : std::string(", and ") + cause_of(Flaw::not_utf8)));
}

/// How many later rows have the columns of `header`; 0 unless most do.
std::size_t support_for(const Row& header, const Rows& rows) {
  std::size_t later = 0;
  std::size_t fitting = 0;
  for (const Row& row : rows) {
    if (row.separator != header.separator || row.begin < header.end) continue;
    ++later;
    if (row.cells.size() >= header.width && row.width <= header.width) ++fitting;
  }
  return header.width > 1 && fitting * 2 >= later ? fitting : 0;
}

std::optional<CsvHeader> guess(const Rows& rows, bool final) {
  if (!final && rows.front().begin == rows.back().begin) return {};
  const Row* best = &rows.front();
  std::size_t most = 0;
  for (const Row& row : rows) {
    if (const std::size_t support = support_for(row, rows); support > most) {
      best = &row;
      most = support;
    }
  }
  // A title is much narrower than the table below it.
  for (const Row& row : rows) {
    if (row.separator == best->separator && row.begin < best->begin && row.width * 2 > best->width) {
      throw Fatal("cannot tell whether " + line_of(row) + " or " + line_of(*best) +
                  " is the header, as their numbers of columns differ: name the columns in `fields`");
    }
  }
  if (!std::ranges::all_of(best->cells, is_utf8)) {
    throw Fatal("in the header on " + line_of(*best) + ", " + cause_of(Flaw::not_utf8));
  }
  return header_of(*best);
}

}  // namespace

bool is_day_number(std::string_view cell) {
  return cell.size() == 5 && cell >= "30000" && cell < "60000" &&
         std::ranges::all_of(cell, absl::ascii_isdigit);
}

bool names_column(std::string_view cell, std::string_view field) { return folded(cell) == folded(field); }

std::optional<CsvHeader> find_csv_header(std::span<const std::string> lines, const RecordFormat& format,
                                         bool final) {
  Rows rows;
  for (const char separator : {',', ';', '\t', '|'}) {
    std::ranges::move(split_rows(lines, separator), std::back_inserter(rows));
  }
  const auto blank = [](const std::string& line) {
    return line.find_first_not_of(" \t\r,;|") == std::string::npos;
  };
  std::erase_if(rows, [&](const Row& row) { return blank(lines[row.begin]); });
  if (rows.empty()) {
    if (!final || std::ranges::all_of(lines, blank)) return {};
    throw Fatal(std::string("there is no header row: ") + cause_of(Flaw::bad_quotes));
  }
  std::ranges::stable_sort(rows, [](const Row& a, const Row& b) {
    return std::tie(a.begin, b.width) < std::tie(b.begin, a.width);
  });
  if (format.fields.empty()) return guess(rows, final);
  std::optional<CsvHeader> header = find_declared(rows, format.fields, final);
  if (!header) return {};
  refuse_day_numbers(rows, *header, format);
  header->decimal = decimal_of(rows, *header, format.fields);
  return header;
}

}  // namespace gale::kit
