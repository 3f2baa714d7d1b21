#include <csv.h>

#include <algorithm>
#include <gale/kit/json.hpp>
#include <gale/kit/record_writer.hpp>
#include <gale/kit/utf8.hpp>

#include "scan.hpp"

namespace gale::kit {
namespace {

/// Appends anything but a string: null as nothing, the rest as JSON without quotes around it.
void append_spelled(std::string& out, Value value) {
  if (value.is_null()) return;
  const std::size_t start = out.size();
  append_json(out, value);
  if (out[start] != '"') return;
  out.pop_back();
  out.erase(start, 1);
}

/// Appends `text` with a backslash escape for each byte that `is_special`.
template <class IsSpecial>
void append_escaped(std::string& out, std::string_view text, IsSpecial is_special) {
  if (!has_byte(text, is_special)) {
    out += text;
    return;
  }
  constexpr std::string_view escaped = "\n\r\t\\";
  constexpr std::string_view letters = "nrt\\";
  for (const char c : text) {
    if (!is_special(c)) {
      out += c;
    } else {
      out += {'\\', letters[escaped.find(c)]};
    }
  }
}

void append_line(std::string& out, Values values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i > 0) out += '\t';
    if (!values[i].is(GALE_STRING)) {
      append_spelled(out, values[i]);
    } else if (values.size() == 1) {
      append_escaped(out, values[i].text(), [](auto c) { return c == '\n'; });
    } else {
      append_escaped(out, values[i].text(),
                     [](auto c) { return c == '\n' || c == '\r' || c == '\t' || c == '\\'; });
    }
  }
}

/// A negative number in text, as untyped CSV input gives it, is no formula and should stay a number.
bool looks_like_formula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  while (text.starts_with(' ') || text.starts_with('\n')) text.remove_prefix(1);
  if (text.starts_with('-')) return text.find_first_not_of("0123456789.,", 1) != std::string_view::npos;
  return text.starts_with('=') || text.starts_with('+') || text.starts_with('@');
}

/// Quotes the cell where any reader might split or trim it, whichever separator that reader expects.
void append_text_cell(std::string& out, std::string_view text) {
  const auto is_special = [](Sixteen c) {
    return c == ',' || c == ';' || c == '\t' || c == '|' || c == '"' || c == '\r' || c == '\n';
  };
  if (!is_utf8(text)) throw Reject("a string is not valid UTF-8");
  if (!has_byte(text, is_special) && !text.starts_with(' ') && !text.ends_with(' ')) {
    out += text;
    return;
  }
  const std::size_t start = out.size();
  const std::size_t most = (2 * text.size()) + 2;
  out.resize(start + most);
  out.resize(start + csv_write(&out[start], most, text.data(), text.size()));
}

}  // namespace

RecordWriter::RecordWriter(Syntax syntax, const std::vector<Names>& inputs, bool escape_formulas)
    : syntax_(syntax), escape_formulas_(escape_formulas) {
  Names columns;
  for (const Names& fields : inputs) {
    Names& keys = keys_.emplace_back();
    for (const std::string& field : fields) {
      keys.push_back((keys.empty() ? "" : ",") + to_json(field) + ":");
      if (std::ranges::find(columns, field) == columns.end()) columns.push_back(field);
    }
  }
  if (syntax != Syntax::csv) return;
  for (const Names& fields : inputs) {
    auto& positions = positions_.emplace_back();
    for (const std::string& column : columns)
      positions.push_back(std::ranges::find(fields, column) - fields.begin());
  }
  for (const std::string& column : columns) {
    if (&column != columns.data()) header_ += ',';
    append_cell(header_, column);
  }
  header_ += '\n';
}

void RecordWriter::append(std::string& out, std::size_t input, Values values) const {
  const std::size_t start = out.size();
  try {
    switch (syntax_) {
      case Syntax::lines: append_line(out, values); break;
      case Syntax::jsonl: append_object(out, input, values); break;
      case Syntax::csv: append_row(out, input, values); break;
    }
    out += '\n';
  } catch (...) {
    out.resize(start);
    throw;
  }
}

void RecordWriter::append_object(std::string& out, std::size_t input, Values values) const {
  out += '{';
  for (std::size_t i = 0; i < values.size(); ++i) {
    out += keys_[input][i];
    append_json(out, values[i]);
  }
  out += '}';
}

void RecordWriter::append_row(std::string& out, std::size_t input, Values values) const {
  const std::size_t start = out.size();
  const std::vector<std::size_t>& positions = positions_[input];
  for (std::size_t column = 0; column < positions.size(); ++column) {
    if (column > 0) out += ',';
    if (positions[column] < values.size()) append_cell(out, values[positions[column]]);
  }
  if (out.size() == start) out += "\"\"";  // a blank line would be no row
}

void RecordWriter::append_cell(std::string& out, Value value) const {
  if (value.is(GALE_STRING)) {
    if (escape_formulas_ && looks_like_formula(value.text())) {
      append_text_cell(out, "'" + std::string(value.text()));
    } else {
      append_text_cell(out, value.text());
    }
  } else if (value.is(GALE_LIST) || value.is(GALE_MAP) || value.is(GALE_BYTES)) {
    std::string spelled;
    append_spelled(spelled, value);
    append_cell(out, spelled);
  } else {
    append_spelled(out, value);
  }
}

std::size_t whole_records(std::string_view text, Syntax syntax) {
  const std::vector<std::size_t> ends = record_ends(text, syntax);
  return ends.empty() ? 0 : ends.back();
}

std::vector<std::size_t> record_ends(std::string_view text, Syntax syntax) {
  std::vector<std::size_t> ends;
  bool quoted = false;
  for (std::size_t begin = 0, end = 0; (end = text.find('\n', begin)) != std::string_view::npos;
       begin = end + 1) {
    if (syntax == Syntax::csv && std::ranges::count(text.substr(begin, end - begin), '"') % 2 != 0)
      quoted = !quoted;
    if (!quoted) ends.push_back(end + 1);
  }
  return ends;
}

}  // namespace gale::kit
