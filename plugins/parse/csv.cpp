#include <absl/strings/ascii.h>

#include <algorithm>
#include <deque>
#include <gale/kit/csv_row.hpp>
#include <gale/kit/field_converter.hpp>
#include <gale/kit/json.hpp>
#include <gale/kit/spreadsheet.hpp>

#include "parser.hpp"

namespace gale::parse {
namespace {

using State = kit::CsvRow::State;

/// The first test rules out nearly every cell of a data row at its first letter.
bool spells(std::string_view cell, std::string_view field) {
  const auto counts = [](char c) { return absl::ascii_isalnum(c); };
  const auto* wanted = std::ranges::find_if(field, counts);
  for (const char c : cell) {
    if (!counts(c)) continue;
    if (wanted == field.end() || absl::ascii_tolower(c) != absl::ascii_tolower(*wanted)) return false;
    wanted = std::find_if(wanted + 1, field.end(), counts);
  }
  return wanted == field.end() && kit::names_column(cell, field);
}

/// A row as one separator splits it.
struct Reading {
  Reading(char mark, const kit::RecordFormat& format)
      : separator(mark), row(mark), converter(format), values(format.fields.size()) {
    // Spreadsheets use semicolons where the comma is the decimal mark.
    if (mark == ';') converter.assume(kit::Decimal::unknown);
    for (std::size_t i = 0; i < format.fields.size(); ++i) {
      if (format.fields[i].type == kit::FieldType::time && format.time_format.empty())
        times.emplace_back(i, format.fields[i].name);
    }
  }

  [[nodiscard]] std::string name() const { return kit::to_json(std::string(1, separator)); }

  Values convert() {
    for (const auto& [column, field] : times) {
      if (!kit::is_day_number(row.cells()[column])) continue;
      throw Reject("field '" + field + "': " + std::string(row.cells()[column]) +
                   " looks like a spreadsheet's day number: save it as a date, or declare the field as int");
    }
    std::copy_n(row.cells().begin(), values.size(), values.begin());
    converter.convert(values);
    return values;
  }

  char separator;
  kit::CsvRow row;
  kit::FieldConverter converter;
  std::vector<Value> values;
  std::vector<std::pair<std::size_t, std::string>> times;  // the columns that take epoch milliseconds
};

class CsvParser final : public Parser {
 public:
  CsvParser(const kit::RecordFormat& format, std::optional<char> separator, bool has_header)
      : fields_(format.names()), has_header_(has_header) {
    readings_.emplace_back(separator.value_or(','), format);
    if (separator || fields_.size() == 1) return;
    for (const char other : {';', '\t', '|'}) readings_.emplace_back(other, format);
  }

  [[nodiscard]] Names fields() const override { return fields_; }

  Values parse(std::string_view text) override {
    if (text.find('\n') != std::string_view::npos && text.find('"') == std::string_view::npos) {
      throw Reject(place_in(text, text.find('\n') + 1) + ": a second row begins, but a value is one row");
    }
    fitting_.clear();
    for (Reading& reading : readings_) {
      if (fields_.size() > 1 && text.find(reading.separator) == std::string_view::npos) continue;
      if (reading.row.start(text) != State::complete) continue;
      const kit::Cells cells = reading.row.cells();
      if (kit::used_width(cells) == 0 || (has_header_ && is_header(cells))) return {};
      if (kit::has_columns(cells, fields_.size())) fitting_.push_back(&reading);
    }
    if (fitting_.empty()) refuse(text);
    return fitting_.size() == 1 ? fitting_.front()->convert() : the_one_with_right_types();
  }

 private:
  /// Columns are taken by position, so a header that has them elsewhere means that every row is misread.
  [[nodiscard]] bool is_header(kit::Cells cells) const {
    const auto is_there = [&](const std::string& field) {
      return std::ranges::any_of(cells, [&](std::string_view cell) { return spells(cell, field); });
    };
    if (!std::ranges::all_of(fields_, is_there)) return false;
    const kit::Cells used = cells.first(kit::used_width(cells));
    if (std::ranges::equal(used, fields_, spells)) return true;
    throw Fatal("the CSV header has the columns " + kit::to_json(Data::list({used.begin(), used.end()})) +
                ": `fields` must name them all, in that order. To pick columns by name, use `format: csv` "
                "on the source; if this row is data, set `header: false`");
  }

  Values the_one_with_right_types() {
    Reading* chosen = nullptr;
    for (Reading* reading : fitting_) {
      try {
        reading->convert();
      } catch (const Reject&) {
        continue;
      }
      if (chosen != nullptr) {
        throw Reject("the row is ambiguous: set `separator` to " + chosen->name() + " or " + reading->name());
      }
      chosen = reading;
    }
    return chosen != nullptr ? Values(chosen->values) : fitting_.front()->convert();
  }

  [[noreturn]] void refuse(std::string_view text) {
    Reading& likeliest = *std::ranges::max_element(
        readings_, {}, [&](const Reading& reading) { return std::ranges::count(text, reading.separator); });
    const State state = likeliest.row.start(text);
    if (state == State::complete) {
      throw Reject("`fields` names " + std::to_string(fields_.size()) + " columns, but this row has " +
                   std::to_string(likeliest.row.cells().size()) + " when split at " + likeliest.name());
    }
    if (state == State::malformed)
      throw Reject("the quotes of this row do not pair up, or it is several rows");
    throw Reject("column " + std::to_string(likeliest.row.cells_so_far() + 1) +
                 " opens a quote that is not closed; for cells of several lines, use `format: csv` on the "
                 "source");
  }

  Names fields_;
  bool has_header_;
  std::deque<Reading> readings_;
  std::vector<Reading*> fitting_;
};

}  // namespace

std::unique_ptr<Parser> csv_parser(const kit::RecordFormat& format, std::optional<char> separator,
                                   bool has_header) {
  if (format.fields.empty()) {
    throw std::invalid_argument("`format: csv` needs `fields`, which names the columns in order");
  }
  return std::make_unique<CsvParser>(format, separator, has_header);
}

}  // namespace gale::parse
